# Goes over miniature.yaml, for the folders that the `own_data` fixture makes.

name: mine
midi: data/midi
sounds: data/sounds

sound:
  sets: [wet brush]
  morph: {pairs: [[wet brush, "2024"]]}
  triangle: {set: wet brush}
