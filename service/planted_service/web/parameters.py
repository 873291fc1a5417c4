"""Query parameters that no route knows are refused, since ignoring one would change the answer."""

import difflib

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from planted.core.errors import InvalidInput

_QUERY = (Query.in_, None)


async def refuse_unknown_parameters(request: Request) -> None:
    if not request.query_params:
        return
    fields = get_flat_params(request.scope["route"].dependant)
    # The fields of a model that is read from the query are not marked with any place.
    known = [field.alias for field in fields if getattr(field.field_info, "in_", None) in _QUERY]
    for name in request.query_params:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)
            hint = f"did you mean `{nearest[0]}`?" if nearest else "this route takes none"
            raise InvalidInput(f"{name:.60}: there is no such parameter; {hint}")
