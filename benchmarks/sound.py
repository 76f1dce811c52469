"""Time the sound study's fast paths beside their peers, on one thread.

    python benchmarks/sound.py [--noisebandnet CHECKOUT] [--only NAME ...]

CHECKOUT is a clone of github.com/adrianbarahona/noisebandnet, which needs 13 GB of memory.
Every contestant runs in a process of its own, and is timed by the CPU time that it uses.
"""

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

CHUNK, HOP, N_CONTROLS, RATE = 65_536, 32, 4, 44_100
Timings = dict[str, tuple[float, float]]  # work -> seconds, peak GB so far


def measure(work: Callable[[], object], *, repeats: int, per: float = 1) -> tuple[float, float]:
    """The best time of several runs, and the peak memory of the process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / per, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def mixed_signal(seconds: int):
    """A gliding harmonic tone in noise, so that every frame has partials to measure."""
    import numpy as np

    phase = 2 * np.pi * np.cumsum(np.geomspace(60, 900, seconds * RATE)) / RATE
    tone = sum(np.sin(h * phase) / h for h in range(1, 21))
    return (0.2 * tone + 0.02 * np.random.default_rng(0).normal(size=len(phase))).astype("float32")


def our_descriptors() -> Timings:
    from faders.sound.descriptors import compute_descriptors

    work = partial(compute_descriptors, mixed_signal(10), RATE)
    return {"Descriptors, a second of audio": measure(work, repeats=5, per=10)}


def librosa_descriptors() -> Timings:
    import librosa

    audio = mixed_signal(10)

    def work() -> None:
        magnitude = abs(librosa.stft(audio, n_fft=1024, hop_length=128))
        centroid = librosa.feature.spectral_centroid(S=magnitude, sr=RATE)
        librosa.feature.spectral_bandwidth(S=magnitude, sr=RATE, centroid=centroid)
        librosa.feature.spectral_rolloff(S=magnitude, sr=RATE)
        librosa.feature.spectral_flatness(S=magnitude)
        librosa.yin(audio, fmin=40, fmax=4000, sr=RATE, frame_length=4096, hop_length=128)

    return {"Descriptors, a second of audio": measure(work, repeats=5, per=10)}


def time_synthesiser(build, loss, make_controls, *, batch: int) -> Timings:
    import torch

    built = []
    timings = {"Baking the noise table": measure(lambda: built.append(build()), repeats=1)}
    model, controls, target = built[0], make_controls(batch), torch.randn(batch, 1, CHUNK) / 10
    optimiser = torch.optim.Adam(model.parameters())

    def step() -> None:
        loss(model(controls).view_as(target), target).backward()
        optimiser.step()
        optimiser.zero_grad()

    timings["Training step, a chunk"] = measure(step, repeats=4, per=batch)
    with torch.no_grad():
        render = partial(model, make_controls(1))
        timings["Rendering, a second of audio"] = measure(render, repeats=4, per=CHUNK / RATE)
    return timings


def our_synthesiser() -> Timings:
    import torch

    from faders.sound.loss import spectral_loss
    from faders.sound.synth import NoiseBandNet

    def build():
        model = NoiseBandNet(N_CONTROLS)
        assert len(model.table) > 0  # the first use bakes it
        return model

    def make_controls(batch: int):
        return torch.rand(batch, CHUNK // HOP, N_CONTROLS)

    return time_synthesiser(build, spectral_loss, make_controls, batch=16)


def published_synthesiser(checkout: Path) -> Timings:
    import auraloss
    import torch

    from faders.sound.loss import FFT_SIZES

    sys.path.insert(0, str(checkout))
    from noisebandnet.model import NoiseBandNet

    def build():
        sizes = {"hidden_size": 128, "n_band": 2048, "synth_window": HOP}
        return NoiseBandNet(**sizes, n_control_params=N_CONTROLS).float()

    def make_controls(batch: int):
        return [torch.rand(batch, CHUNK // HOP, 1) for _ in range(N_CONTROLS)]

    loss = auraloss.freq.MultiResolutionSTFTLoss(FFT_SIZES, [n // 4 for n in FFT_SIZES], FFT_SIZES)
    # At batch 16 its upsampled amplitudes alone would take 8 GiB.
    return time_synthesiser(build, loss, make_controls, batch=2)


def isolated(contestant: Callable[[], Timings]) -> Timings:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(contestant).result()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--noisebandnet", type=Path, metavar="CHECKOUT")
    parser.add_argument("--only", nargs="+", choices=["descriptors", "synthesiser"])
    arguments = parser.parse_args()
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")})
    published = arguments.noisebandnet and partial(published_synthesiser, arguments.noisebandnet)
    contests = {
        "descriptors": (our_descriptors, "librosa, five features", librosa_descriptors),
        "synthesiser": (our_synthesiser, "published code", published),
    }
    print("| Work | Faders (s) | Peak (GB) | Peer | Peer (s) | Peak (GB) | Ratio |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for name in arguments.only or contests:
        ours, peer_name, peer = contests[name]
        timings, peer_timings = isolated(ours), isolated(peer) if peer else {}
        for work, (seconds, memory) in timings.items():
            cells = "not given | | |"
            if work in peer_timings:
                slow, large = peer_timings[work]
                cells = f"{peer_name} | {slow:.3g} | {large:.1f} | {slow / seconds:.1f}×"
            print(f"| {work} | {seconds:.3g} | {memory:.1f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
