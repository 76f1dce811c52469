"""Adam on torch's fused kernel.

`torch.optim.Adam` computes the same, but making one imports torch's compiler, which costs every
training job about as long as importing torch.
"""

from collections.abc import Sequence

import torch
from torch.optim.adam import adam


class Adam(torch.nn.Module):
    """Adam with torch's default constants. Its `state_dict` holds the moments and step counts."""

    def __init__(self, parameters: Sequence[torch.Tensor]) -> None:
        super().__init__()
        self.trained = list(parameters)
        for index, parameter in enumerate(parameters):
            self.register_buffer(f"mean_{index}", torch.zeros_like(parameter))
            self.register_buffer(f"square_{index}", torch.zeros_like(parameter))
            self.register_buffer(f"count_{index}", torch.zeros((), device=parameter.device))

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Update every parameter that has a gradient, and drop the gradients."""
        gradients = {i: p.grad for i, p in enumerate(self.trained) if p.grad is not None}
        means, squares, counts = (
            [getattr(self, f"{name}_{index}") for index in gradients]
            for name in ("mean", "square", "count")
        )
        adam(
            params=[self.trained[index] for index in gradients],
            grads=list(gradients.values()),
            exp_avgs=means,
            exp_avg_sqs=squares,
            max_exp_avg_sqs=[],
            state_steps=counts,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
        for parameter in self.trained:
            parameter.grad = None
