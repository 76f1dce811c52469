# Runs every rule on the built-in data with next to no work. Its models learn nothing.

name: miniature
data: demo
