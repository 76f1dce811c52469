"""The clocks that all parts of the sound study share."""

SAMPLE_RATE = 44_100
# Samples between two frames of descriptors. Frame i is centred on sample i × ANALYSIS_HOP.
ANALYSIS_HOP = 128
