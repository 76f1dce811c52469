"""Print, as JSON, the CPU seconds that other libraries take to extract a folder's melodies.

They need an older numpy than Faders does, so melody.py runs this in an interpreter of their own.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import note_seq
from note_seq import sequences_lib
from resolv_mir.note_sequence import attributes, processors
from resolv_mir.note_sequence.io import midi_io


def is_common_time(sequence):
    return all((x.numerator, x.denominator) == (4, 4) for x in sequence.time_signatures)


def with_resolv_mir(content):
    whole = midi_io.midi_to_note_sequence(content)
    for section in filter(
        is_common_time, processors.splitter.split_note_sequence_on_time_changes(whole)
    ):
        melodies, _ = processors.extractor.extract_melodies_from_note_sequence(
            processors.quantizer.quantize_note_sequence(section, 4),
            min_bars=4,
            min_unique_pitches=3,
            ignore_polyphonic_notes=True,
        )
        for melody in melodies:
            windows, _ = processors.slicer.slice_note_sequence_in_bars(
                melody, 4, 1, keep_shorter_slices=False
            )
            for window in windows:
                yield [attributes.compute_attribute(window, x) for x in attributes.ATTRIBUTE_FN_MAP]


def with_note_seq(content):
    whole = note_seq.midi_to_note_sequence(content)
    for section in filter(is_common_time, sequences_lib.split_note_sequence_on_time_changes(whole)):
        quantised = note_seq.quantize_note_sequence(section, 4)
        for instrument in {note.instrument for note in quantised.notes}:
            start = 0
            while True:
                melody = note_seq.Melody()
                melody.from_quantized_sequence(
                    quantised, start, instrument, ignore_polyphonic_notes=True, pad_end=True
                )
                if not melody:
                    break
                events, start = list(melody), melody.end_step
                yield from (events[i : i + 64] for i in range(0, len(events) - 63, 16))


def seconds(extract, contents):
    start = time.process_time()
    windows = sum(1 for content in contents for _ in extract(content))
    print(f"{extract.__name__}: {windows} windows", file=sys.stderr)
    return time.process_time() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    contents = [path.read_bytes() for path in Path(sys.argv[1]).iterdir()]
    peers = {"resolv-mir": with_resolv_mir, "note-seq, with no attributes": with_note_seq}
    print(json.dumps({name: seconds(extract, contents) for name, extract in peers.items()}))
