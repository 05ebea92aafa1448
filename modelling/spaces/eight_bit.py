"""Dynamic 8-bit quantisation of a text encoder's linear layers, which an x86 processor multiplies twice as fast.

torch's own `quantize_dynamic` is deprecated, and takes one scale for a whole batch: a text's vector would depend on the
texts beside it, and a few large activations would drown the rest. Here each token has its own scale.
"""

import torch

#: Weights keep to 7 bits, since AVX2 adds two products of a weight and an input in 16 bits and would overflow.
LARGEST_WEIGHT = 63
#: One of the 255 steps is given up, so that zero falls exactly on a step.
INPUT_STEPS = 254
SMALLEST_SCALE = 1e-12


def quantise(model: torch.nn.Module) -> None:
    """Replace the model's linear layers. It then runs on the processor only."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            model.set_submodule(name, EightBitLinear(layer))


class EightBitLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weights = layer.weight.detach()
        self.scales = weights.abs().amax(dim=1).clamp_(min=SMALLEST_SCALE) / LARGEST_WEIGHT
        steps = (weights / self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(steps.to(torch.int8), None)
        self.weight_zeros = torch.zeros(len(weights), dtype=torch.long)
        self.weight_sums = steps.sum(dim=1) * self.scales
        self.bias = torch.zeros(len(weights)) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        lowest, highest = inputs.amin(dim=-1, keepdim=True), inputs.amax(dim=-1, keepdim=True)
        scales = (highest - lowest).clamp_(min=SMALLEST_SCALE) / INPUT_STEPS
        zeros = (-lowest / scales).ceil_()
        # Adding a half makes the cast round. torch casts to bytes twice as fast by way of int32.
        steps = (inputs / scales).add_(zeros + 0.5).to(torch.int32).to(torch.uint8)
        # The kernel takes one scale and zero for all tokens, so it is given 1 and 0, and each token's own follow.
        products = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, self.packed, self.scales, self.weight_zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.addcmul_(zeros, self.weight_sums, value=-1).mul_(scales).add_(self.bias)
