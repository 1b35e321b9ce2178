"""Networks with exact weights, their activations, and the operations on them."""

from .activations import RELU, Activation, activation, generalized_relu
from .network import Network

__all__ = ["RELU", "Activation", "Network", "activation", "generalized_relu"]
