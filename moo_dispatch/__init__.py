"""An open benchmark for multi-objective truck dispatching in container terminals."""

from importlib.util import find_spec

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if find_spec("gymnasium"):
    import gymnasium

    gymnasium.register(
        "TruckDispatch-v0",
        "moo_dispatch.env:TruckDispatchEnv",
        vector_entry_point="moo_dispatch.env:TruckDispatchVectorEnv",
        disable_env_checker=True,  # it takes no vector of rewards
    )
