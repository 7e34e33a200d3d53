"""The errors that users meet."""

from pu_bench.secrets import concealed


class InputError(ValueError):
    """A setting or data set that cannot work. The command line prints it as one line."""

    def __str__(self) -> str:
        return concealed(super().__str__())  # it may quote an error of the code that had a secret


class PluginError(InputError):
    """A function, class or network of the user's has the wrong signature, or gives the wrong thing."""


class StoreError(InputError):
    """MLflow's store cannot be read or written."""


class DivergedError(ArithmeticError):
    """Training reached a weight that is not finite, or a risk past all reason."""


class CellsFailedError(RuntimeError):
    """A command ran to its end, but some of its cells failed."""


class TableWarning(UserWarning):
    """Something may be wrong with a table, or with what `fit_table` learnt from it."""


class FitWarning(UserWarning):
    """A fit ended, but its result is in doubt. Filter this to silence all the kinds below."""


class RanksBackwardsWarning(FitWarning):
    """A model scores its own labelled rows below the rest, by more than chance would."""


class TooFewPositivesWarning(FitWarning):
    """A model calls far fewer rows positive than the prior says there are."""


class OneClassWarning(FitWarning):
    """A model predicts one class for every row, which a good accuracy can hide."""


class FallbackWarning(FitWarning):
    """A step found nothing to work with, and its stated fallback was used."""


class NoSignalWarning(FitWarning):
    """The labelled rows look like the rest, so the result means little."""
