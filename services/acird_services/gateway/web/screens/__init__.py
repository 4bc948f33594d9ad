"""The screens, a file for each. What they share is in the folder above."""
