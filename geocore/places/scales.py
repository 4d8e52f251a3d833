"""Applies the rules of `weights` to arrays, by remembering the answer for each style and setting."""

from functools import cache
from threading import Lock

import numpy as np

from geocore.places.weights import Setting, Style, Weight, weigh

_FLAGS = len(Setting._fields) - 1
_SETTING_BITS = _FLAGS + 5  # the follower's kind takes the rest
_UNKNOWN = -1


def pack(follower: np.ndarray, **flags: np.ndarray | bool) -> np.ndarray:
    """The fields of `Setting` in one number. A flag that is left out is off."""
    packed = follower.astype(np.int16)
    for name in Setting._fields[1:]:
        packed = packed * 2 + flags.get(name, False)
    return packed


@cache
def _unpack(packed: int) -> Setting:
    return Setting(packed >> _FLAGS, *(packed >> bit & 1 for bit in reversed(range(_FLAGS))))


class Scales:
    """Distinct weights are few, and go by number. Number 0 is the weight of what is no reading at all."""

    def __init__(self, styles: np.ndarray) -> None:
        """`styles` is (field of Style, name)."""
        keys = np.ravel_multi_index(tuple(styles), styles.max(axis=1) + 1)
        _, firsts, style_of = np.unique(keys, return_index=True, return_inverse=True)
        self._styles = [Style(*style) for style in styles.T[firsts].tolist()]
        self._first_case = style_of << _SETTING_BITS
        self._cases = np.full(len(firsts) << _SETTING_BITS, _UNKNOWN, np.int16)
        self._numbers = {Weight(): 0}
        self._fields = np.zeros((len(Weight._fields), 2**15), np.int8)
        self._lock = Lock()

    def weigh(self, names: np.ndarray, settings: np.ndarray) -> np.ndarray:
        """The number of each name's weight in its packed setting."""
        cases = self._first_case.take(names) | settings
        numbers = self._cases.take(cases)
        new = np.flatnonzero(numbers == _UNKNOWN)
        with self._lock:
            for case in set(cases.take(new).tolist()):
                weight = weigh(self._styles[case >> _SETTING_BITS], _unpack(case % 2**_SETTING_BITS))
                if weight not in self._numbers:
                    self._fields[:, len(self._numbers)] = weight
                self._cases[case] = self._numbers.setdefault(weight, len(self._numbers))
        numbers[new] = self._cases[cases[new]]
        return numbers.astype(np.intp)

    def field(self, name: str, numbers: np.ndarray) -> np.ndarray:
        return self._fields[Weight._fields.index(name)].take(numbers)

    def flag(self, name: str, numbers: np.ndarray) -> np.ndarray:
        return self.field(name, numbers).view(bool)
