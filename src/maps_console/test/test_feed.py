"""A page that applies each change has the survey's map, whichever cells were revised."""

import base64

from hypothesis import given
from hypothesis import strategies as st

from maps_console.feed import changed_cells
from maps_core.runtime.updates import Cells

LAYERS = st.lists(st.integers(0, 2), min_size=6, max_size=6).map(bytes)


@given(st.lists(st.builds(Cells, LAYERS, LAYERS), min_size=1, max_size=5))
def test_the_changes_add_up_to_the_latest_map(maps):
    page = {"states": bytearray(b"\xff" * 6), "scores": bytearray(b"\xff" * 6)}
    for old, new in zip([None, *maps], maps, strict=False):
        changes = changed_cells(old, new)
        for name, layer in page.items():
            part = base64.b64decode(changes[name])
            layer[changes["first"] : changes["first"] + len(part)] = part
        assert page == vars(new)
