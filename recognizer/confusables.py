"""Characters that are mistaken for each other. Each table turns lower-case text into one character for each group.

Search keys are stored, so a change here needs a migration that makes them again.
"""

SAME_SHAPE = str.maketrans("l10", "iio")  # many fonts draw these alike, so no reader can tell them apart
SIMILAR_SHAPE = SAME_SHAPE | str.maketrans("58", "sb")  # and these are mistaken in small or blurred print
