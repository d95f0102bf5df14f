"""The types of a scenario's values, and the base of its tables. They accept values as people type them."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, Strict


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


class OneOf(AfterValidator):
    """Allows only the names that a registry lists, as a Literal does for fixed ones."""

    names: Collection[str]

    def __init__(self, names: Collection[str]) -> None:
        super().__init__(self._check)
        object.__setattr__(self, "names", names)

    def _check(self, value: str) -> str:
        if value not in self.names:
            raise ValueError(f"must be {' or '.join(map(repr, self.names))}, not {value!r:.60}")
        return value


AnyCase = BeforeValidator(_lower_case)
Number = Annotated[float, Strict()]
Count = Annotated[int, BeforeValidator(_not_boolean)]
Point = tuple[Number, Number, Number]
Length = Annotated[Number, Field(ge=0.01, le=1000)]


class Section(BaseModel):
    """A frozen table of keys, which refuses those that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
