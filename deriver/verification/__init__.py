"""Whether a lesson is true: evidence, feedback, and the checks that are run to find out."""
