"""`range`."""

from _engine import _check, _count, _is_scalar, _is_word, _known, _type, _word_max
from _numbers import _as_index

# Longer loops over a range are not unrolled.
_MOST_UNROLLED = 16


class range:
    def __init__(self, start, stop=None, step=1):
        if stop is None:
            start, stop = 0, start
        self.start = _as_index(start)
        self.stop = _as_index(stop)
        self.step = _as_index(step)
        _check(step != 0, "ValueError", "the step of a range must not be zero")

    def __len__(self):
        if self.step > 0:
            return _word_max(0, (self.stop - self.start + (self.step - 1)) // self.step)
        return _word_max(0, (self.start - self.stop - (self.step + 1)) // -self.step)

    def __iter__(self):
        if _known(self.step) and (self.step == 1 or self.step == -1):
            return _count(self.start, self.stop, self.step, _MOST_UNROLLED)
        return _stride(self.start, self.step, self.__len__())

    def __countdown__(self):
        """For a loop that ignores its items. What is left to do is the same whatever the range was."""
        return _count(self.__len__(), 0, -1, _MOST_UNROLLED)

    def __reversed__(self):
        return range(self.start + (self.__len__() - 1) * self.step, self.start - self.step, -self.step).__iter__()

    def __getitem__(self, index):
        length = self.__len__()
        if _type(index) is slice:
            start, stop, step = index.indices(length)
            return range(self.start + start * self.step, self.start + stop * self.step, step * self.step)
        index = _as_index(index)
        _check(-length <= index and index < length, "IndexError", "range index out of range")
        return self.start + (index + length if index < 0 else index) * self.step

    def __contains__(self, value):
        if not _is_word(value) and _type(value) is not float:
            return not _is_scalar(value) and any(number == value for number in self)
        inside = self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        return inside and (value - self.start) % self.step == 0

    def __eq__(self, other):
        return list(self) == list(other) if _type(other) is range else NotImplemented

    def index(self, value):
        _check(value in self, "ValueError", "the value is not in the range")
        return int(value - self.start) // self.step

    def count(self, value):
        return int(value in self)


def _stride(start, step, length):
    for index in _count(0, length, 1, _MOST_UNROLLED):
        yield start + index * step
