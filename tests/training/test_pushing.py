from huggingface_hub import ModelCard

from tests.sharing.test_hub import hub  # noqa: F401


def test_a_push_takes_a_branch_and_card_fields_and_need_not_block(hub, build, trainer):  # noqa: F811
    run = trainer(build(), max_steps=1, hub_model_id="ana/tagger")
    run.train()
    pushing = run.push_to_hub("Try", blocking=False, revision="draft", license="mit", tags="support")
    assert pushing.result().endswith("ana/tagger")
    repo = hub.repos["ana/tagger"]
    card = ModelCard(repo["branches"]["draft"]["README.md"].decode())
    assert (repo["files"], card.data.license, "support" in card.data.tags) == ({}, "mit", True)
