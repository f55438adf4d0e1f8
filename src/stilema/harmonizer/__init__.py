"""Four-part writing from the experts, after HARMONET (Hild, Feulner and Menzel, 1991)."""
