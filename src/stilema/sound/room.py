"""Is anybody playing? Silence is the room's own noise, however loud that is.

Sound must stand out from the quietest that the last half minute has been, in some range of
frequencies. It must also have a pitch or be changing, so that a fan is silence as soon as it runs.
"""

import numpy as np

from stilema.sound.contours import decibels, highest

RANGES = 12
# In steps of a twentieth of a second.
FLOOR_STEPS, CHANGE_STEPS, ECHO_STEPS, FIRST_STEPS, SMOOTHING_STEPS = 600, 30, 200, 20, 3
# Noise itself wavers, and most in the narrow ranges at the bottom.
MARGIN_DB = np.array([15, 11, 10, 9, 9, 8, 8, 7, 7, 6, 6, 6], np.float32)
ECHO_DB = 40
# A range with less than this share holds only what leaks from the others, and wavers wildly.
LEAKAGE = 1e-5
PITCHED_HARMONICITY = 0.85
# Below the last bit of a 16-bit file.
NOTHING_DB = -100


class Room:
    """A memory of the room's noise. It has the past alone, so a file and live sound agree."""

    def __init__(self) -> None:
        self._power = np.empty((0, RANGES), np.float32)

    def sounding(self, bands: np.ndarray, harmonicity: np.ndarray) -> np.ndarray:
        """A flag for each new step, given steps × frames × bands and steps × frames."""
        count = len(bands)
        new = bands.mean(axis=1).reshape(count, RANGES, -1).sum(axis=2)
        new += LEAKAGE * new.sum(axis=1, keepdims=True)
        power = np.concatenate((self._power, new))
        self._power = power[-FLOOR_STEPS - SMOOTHING_STEPS :]
        rows = np.arange(len(power))
        recent = sum(power.take(rows - back, 0, mode="clip") for back in range(SMOOTHING_STEPS))
        level, total = decibels(np.divide(recent, SMOOTHING_STEPS)), decibels(power.sum(axis=1))

        def most(values: np.ndarray, steps: int) -> np.ndarray:
            return highest(values[-count - steps :], steps, 0)[-count:]

        stands_out = (level[-count:] + most(-level, FLOOR_STEPS) > MARGIN_DB).any(axis=1)
        swing = most(level, CHANGE_STEPS) + most(-level, CHANGE_STEPS)
        pitched = harmonicity.min(axis=1) > PITCHED_HARMONICITY
        # Until the room has been heard, a tone may as well be a note as a hum.
        stands_out |= pitched & (rows[-count:] < FIRST_STEPS)
        audible = total[-count:] > np.maximum(most(total, ECHO_STEPS) - ECHO_DB, NOTHING_DB)
        return stands_out & audible & (pitched | (swing > MARGIN_DB).any(axis=1))
