"""A convolution kernel with switchable faults, for measuring how well a test generator finds bugs.

Nothing here imports the generator. The held-out faults are planted in the same modules as the others, so
whoever tunes a generator should read only catalogue.py, witnesses.py, baselines.py and correct.py.
"""
