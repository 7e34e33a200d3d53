# Textbook cases are labelled most
_target_: problem.textbook
strength: 1.0
