"""The switch that turns one fault on."""


class Switchboard:
    """Answers whether a fault is on, and remembers which ones were asked about.

    A faulty run is the same as the clean run until it asks about its fault. So a fault that the clean run
    never asks about cannot show on that case. Callers ask last in a condition, to keep that set small.
    """

    def __init__(self, fault: str | None = None) -> None:
        self._fault = fault
        self.consulted: set[str] = set()

    def __call__(self, fault: str) -> bool:
        self.consulted.add(fault)
        return fault == self._fault
