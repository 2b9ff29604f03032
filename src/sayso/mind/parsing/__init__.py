"""Reading lengths of time, clock times, days and places out of a sentence, by its language's patterns.

Each `take_` function reads `plain` text, and returns what it found with the rest of the sentence.
What is left at the end shows whether the whole request was understood.
"""
