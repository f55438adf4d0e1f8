"""Four-part writing from the experts, after HARMONET (Hild, Feulner and Menzel, 1991).

It may import `models` and the packages below it.
"""
