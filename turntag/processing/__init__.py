"""Dialogues to tensors."""

from turntag.processing.processor import ONE_OF, DialogueProcessor, EncodedDialogue

__all__ = ["ONE_OF", "DialogueProcessor", "EncodedDialogue"]
