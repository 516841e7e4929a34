"""`abc`. Nothing checks that abstract methods are overridden."""


class ABC:
    pass


def abstractmethod(method):
    return method
