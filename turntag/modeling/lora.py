"""Getting an ordinary model out of one that has `peft`'s adapters."""

import copy
from typing import Any

from torch import Tensor, nn
from transformers import PreTrainedModel

_UNLOAD = "unload_and_optionally_merge_module"  # What a trainable copy from `modules_to_save` has in place of `merge`.


def adapters(model: nn.Module) -> dict[str, Any]:
    """The outermost modules that `peft` has put in the place of the model's own, by name."""
    found = {}
    for name, child in model.named_children():
        if hasattr(type(child), "get_base_layer") or hasattr(type(child), _UNLOAD):
            found[name] = child
        else:
            found |= {f"{name}.{rest}": layer for rest, layer in adapters(child).items()}
    return found


def _merge(layer: Any) -> nn.Module:
    """The ordinary module that computes what `layer` does. It takes over the layer's weights."""
    if hasattr(type(layer), _UNLOAD):
        module = getattr(layer, _UNLOAD)(merge=not layer.disable_adapters, safe_merge=False, adapter_names=None)
        merge_adapters(module)
        return module
    if not (layer.disable_adapters or layer.merged):
        layer.merge()
    return layer.get_base_layer()


def merged_state(model: nn.Module, state: dict[str, Tensor] | None = None) -> dict[str, Tensor]:
    """The model's weights, or a `state` of it, with any adapters merged in. The model stays as it is."""
    state = dict(model.state_dict() if state is None else state)
    for name, layer in adapters(model).items():
        keys = [key for key in state if key.startswith(f"{name}.")]
        duplicate = copy.deepcopy(layer)
        duplicate.load_state_dict({key.removeprefix(f"{name}."): state.pop(key) for key in keys})
        state |= _merge(duplicate).state_dict(prefix=f"{name}.")
    return state


def merge_adapters(model: nn.Module) -> None:
    """Merge the adapters into the model's own weights, and remove them."""
    for name, layer in adapters(model).items():
        model.set_submodule(name, _merge(layer))
    for module in model.modules():
        if isinstance(module, PreTrainedModel):
            vars(module).pop("peft_config", None)
            vars(module).pop("_hf_peft_config_loaded", None)
