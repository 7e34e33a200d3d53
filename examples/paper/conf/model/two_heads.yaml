# One hidden layer, with a score and a code
_target_: echo.TwoHeads
hidden: 64
code: 8
