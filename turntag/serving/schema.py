"""The bodies of requests and answers, from which the OpenAPI schema is made."""

from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model

from turntag.data import tagged


class Turn(BaseModel):
    """What one speaker said. Turns that name no speaker alternate between two."""

    text: str
    speaker: str | float | bool | None = None


class Message(BaseModel):
    """A message in OpenAI's form. System and tool messages are left out."""

    role: Any
    content: Any


class ShareGptMessage(BaseModel):
    """A message in ShareGPT's form."""

    sender: Any = Field(alias="from")
    value: Any


AnyTurn = str | Turn | Message | ShareGptMessage


class Turns(BaseModel):
    """A dialogue as in turntag's own files. Other keys are ignored."""

    turns: list[AnyTurn]


class Messages(BaseModel):
    """A dialogue in OpenAI's form."""

    messages: list[AnyTurn]


class Conversations(BaseModel):
    """A dialogue in ShareGPT's form."""

    conversations: list[AnyTurn]


Dialogue = list[AnyTurn] | Turns | Messages | Conversations


class TagRequest(BaseModel):
    """The pipeline's input and options."""

    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"inputs": ["Is it ready?", "Yes, thanks!"]}]}
    )

    # The pipeline's own reader checks the input, and names the turn at fault.
    inputs: SkipValidation[Dialogue | list[Dialogue] | AnyTurn] = Field(
        description="One dialogue, a list of dialogues, or one turn."
    )
    live: bool = Field(False, description="Return only each dialogue's last turn, read with the 15 before it.")
    context: Literal["full", "past"] = Field("full", description="With `past`, no turn's label depends on later turns.")
    probabilities: bool = Field(False, description="Add every label's probability.")
    signals: bool = Field(False, description="Add the probability of each of the model's signals.")
    unit: Literal["turn", "sentence"] = Field("turn", description="With `sentence`, each sentence gets its own labels.")
    only: str | list[str] | None = Field(None, description="Tag only these speakers. The others are context.")

    def options(self) -> dict[str, Any]:
        """What differs from the defaults. Requests for which they are equal can share a batch."""
        return self.model_dump(exclude={"inputs"}, exclude_defaults=True)


_FIELDS: dict[str, Any] = {
    name: (kind, ... if name in tagged.TaggedTurn.__required_keys__ else None)
    for name, kind in get_type_hints(tagged.TaggedTurn).items()
}
TaggedTurn: Any = create_model(
    "TaggedTurn", __doc__=tagged.TaggedTurn.__doc__, __config__=ConfigDict(extra="allow"), **_FIELDS
)


class Health(BaseModel):
    """The model is loaded, and the server takes requests."""

    status: Literal["ok"] = "ok"


class Refusal(BaseModel):
    """Why a request was not tagged."""

    detail: str
