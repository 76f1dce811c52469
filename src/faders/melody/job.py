"""What tells one VAE of the study from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VaeJob:
    """One VAE: the attributes on its first latent dimensions, their loss, its weight, a seed."""

    attributes: tuple[str, ...]
    method: str
    gamma: float
    seed: int

    @property
    def family(self) -> str:
        """The name shared by all seeds."""
        return f"{'+'.join(self.attributes)}-{self.method}-g{self.gamma:g}"

    @property
    def name(self) -> str:
        return f"{self.family}-s{self.seed}"
