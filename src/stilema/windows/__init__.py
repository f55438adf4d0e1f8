"""Learning styles from takes that are cut into windows, whatever the windows hold.

A kind of music subclasses `method.WindowMethod` and supplies rows of features. Calibration, the
threshold, novelty and the filter for live decisions are all here, and see only arrays.
"""
