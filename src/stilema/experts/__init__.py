"""The method of Hörnel and Olbrich: neural experts on harmony, and the rules drawn from them."""
