"""Focusing, on traces of point scatterers whose delays come from Fermat's principle by brute force."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maps_core.features import FeatureExtractor
from maps_core.features import focusing as scheduling
from maps_core.features.focusing import DENSE, SPARSE, Scan
from maps_core.features.warmup import RevisingExtractor, RunFeatures
from maps_core.focusing.aperture import Aperture
from maps_core.focusing.backprojection import SIDE, SPACING, moveout
from maps_core.focusing.echoes import describe_section, section_picture
from maps_core.focusing.profiles import LIGHT
from maps_core.looks import FEW_NEIGHBOURS, WARMING_UP, Capture, Look, Outcome, Sample
from maps_core.mapping.depth import depth_of, estimate_depths
from maps_core.mapping.peaks import Peak
from maps_core.mapping.planners.adaptive import coarse_pass
from maps_core.patches import CROSS_COLUMNS
from maps_core.plot import Plot
from maps_core.radar import a_scan, frequencies
from maps_core.rig import Rig
from maps_core.sensors import AgentSettings
from maps_core.sensors.impulse_radar import Options

STEPPED = AgentSettings("gpr", "radar")
IMPULSE = AgentSettings("gpr", "impulse_radar")
LOW = AgentSettings("gpr", "impulse_radar", options=Options(80e-9, 512, (0.125e9, 0.75e9)))
LINE, GRID = Plot(1.6, 0.01, 0.04), Plot(0.8, 0.7, 0.05)
quick = settings(max_examples=25, deadline=None, derandomize=True)


def two_way(aside, height, depth, index):
    crossings = np.linspace(0, aside, 2000) if height else 0
    return 2 * np.min(np.hypot(crossings, height) + index * np.hypot(aside - crossings, depth)) / LIGHT


def trace(agent, echoes):
    """A reading with these (strength, delay) echoes."""
    if agent.sensor == "radar":
        hertz = frequencies(agent.sweep)
        return a_scan(sum(size * np.exp(-2j * np.pi * hertz * delay) for size, delay in echoes), agent.sweep)
    times = np.arange(agent.options.samples) * agent.options.window / agent.options.samples
    phases = ((size, (np.pi * agent.options.band[1] / 2 * (times - delay)) ** 2) for size, delay in echoes)
    return sum(size * (1 - 2 * phase) * np.exp(-phase) for size, phase in phases).astype(np.float32)


def reading(agent, x, y, point=(0.4, 0, 0.08), height=0.3, index=3.0, start=2e-9, gain=1.0, noise=1e-3):
    aside, depth = math.hypot(x - point[0], y - point[1]), point[2]
    spread = (height + depth) / math.hypot(aside, height + depth)
    echoes = [(1, 0), (0.05 * spread**2, two_way(aside, height, depth, index))]
    if height:
        echoes.append((-0.4, 2 * height / LIGHT))
    clean = trace(agent, [(size, start + delay) for size, delay in echoes])
    hiss = np.random.default_rng([round(1e3 * x), round(1e3 * y)]).normal(0, noise, len(clean))
    return (gain * (clean + hiss)).astype(np.float32)


def serpentine(plot):
    columns = range(len(plot.xs))
    return [(row, column) for row in range(len(plot.ys)) for column in columns[:: -1 if row % 2 else 1]]


def profiled(agent, plot, **scene):
    profiler = agent.kind.profiler()
    profiles = {
        (row, column): profiler.profile(reading(agent, plot.xs[column], plot.ys[row], **scene), learn=True)
        for row, column in serpentine(plot)
    }
    return Aperture(plot, profiler.scale), profiles


def crosses(agent, **scene):
    """A function that gives the cross under any cell of the grid."""
    aperture, profiles = profiled(agent, GRID, **scene)

    def under(at):
        near = {n: profiles[cell] for cell, n in aperture.around(at).items()}
        return aperture.cross(near, [profiles[cell] for cell in aperture.surroundings(at)], 3.0)

    return under


def sections(agent, plot, **scene):
    """A function that gives the focused section under any cell."""
    aperture, profiles = profiled(agent, plot, **scene)
    ground = aperture.plain_ground(profiles.values())
    return lambda at: aperture.section({n: profiles[cell] for cell, n in aperture.around(at).items()}, ground)


@quick
@given(st.floats(0, 0.4), st.just(0.0) | st.floats(0.05, 2), st.floats(0, 0.3), st.floats(1.5, 5))
def test_the_moveout_follows_the_quickest_path(aside, height, depth, index):
    expected = two_way(aside, height, depth, index) - two_way(0, height, depth, index)
    assert moveout(np.array([aside]), height, depth, index)[0] == pytest.approx(expected, abs=3e-12)


@quick
@given(
    st.sampled_from([STEPPED, IMPULSE]),
    st.integers(0, 40),
    st.floats(0.04, 0.15),
    st.floats(0.2, 1.5),
    st.floats(2, 3.8),
)
def test_a_point_under_antennas_in_the_air_focuses_at_its_place_and_depth(
    agent, column, depth, height, index
):
    under = sections(agent, LINE, point=(LINE.xs[column], 0, depth), height=height, index=index)
    strongest = np.argmax([np.abs(under((0, each)).middle).max() for each in range(len(LINE.xs))])
    assert abs(strongest - column) <= 1
    assert depth_of(under((0, column)), 1, index**2) == pytest.approx(depth, abs=0.005)


@quick
@given(st.integers(10, 30), st.floats(0.08, 0.14), st.sampled_from([2.3, 3.0, 3.8]), st.sampled_from([1, 4]))
def test_antennas_on_the_ground_find_the_soil_s_speed_and_so_the_depth(column, depth, index, scale):
    agent, plot = IMPULSE if scale == 1 else LOW, Plot(1.6 * scale, 0.01, 0.04 * scale)
    scene = {"point": (plot.xs[column], 0, depth * scale), "height": 0, "index": index, "start": 2e-9 * scale}
    section = sections(agent, plot, **scene)((0, column))
    assert section.index == index
    assert depth_of(section, scale, None) == pytest.approx(depth * scale, abs=0.005 * scale)


@pytest.mark.parametrize("agent", [STEPPED, IMPULSE])
def test_a_point_in_a_grid_focuses_along_both_axes(agent):
    under = sections(agent, GRID, point=(0.4, 0.4, 0.08))
    sizes = {cell: np.abs(under(cell).middle).max() for cell in serpentine(GRID)}
    assert max(sizes, key=sizes.get) == (8, 8)
    assert max(sizes[8, 11], sizes[11, 8]) < 0.3 * sizes[8, 8]


@quick
@given(st.sampled_from([STEPPED, IMPULSE]), st.sampled_from([-3e4, -1, 1e-4]), st.floats(1.5e-9, 9e-9))
def test_gain_polarity_and_time_zero_do_not_change_the_section(agent, gain, start):
    usual, other = (sections(agent, LINE, **scene)((0, 10)) for scene in ({}, {"gain": gain, "start": start}))
    assert np.abs(other.values - usual.values).max() < 0.1 * np.abs(usual.values).max()


@pytest.mark.parametrize("agent", [STEPPED, IMPULSE])
def test_a_point_shows_in_the_column_and_row_of_the_cross_that_lie_over_it(agent):
    under = crosses(agent, point=(0.4, 0.35, 0.09))
    for column, (right, up) in enumerate(CROSS_COLUMNS):
        echoes = under((7 - up, 8 - right))[1:]
        # Its polarity is opposite to the surface's. It is 1.8 ns down, and the rows begin 0.4 ns up.
        assert np.unravel_index(echoes.argmin(), echoes.shape) == (22, column)


@settings(quick, max_examples=6)
@given(st.sampled_from([STEPPED, IMPULSE]), st.sampled_from([-3e4, -1, 1e-4]), st.floats(1.5e-9, 9e-9))
def test_gain_polarity_and_time_zero_do_not_change_the_cross(agent, gain, start):
    point = 0.4, 0.35, 0.08
    usual, other = (
        crosses(agent, point=point, noise=0, **scene)((7, 8))
        for scene in ({}, {"gain": gain, "start": start})
    )
    assert np.abs(other - usual).max() < 0.1 * np.abs(usual[1:]).max()


def test_the_cross_and_the_spread_tell_the_middle_of_a_plot_from_its_edge_and_from_a_line():
    under = crosses(STEPPED)
    assert [under(cell)[0, 0] for cell in ((7, 8), (7, 0), (0, 0))] == pytest.approx([1, 0.55, 0.3], abs=0.03)
    grid, line = Aperture(GRID, 1), Aperture(LINE, 1)
    spreads = [each.spread(each.around(cell).values()) for each, cell in ((grid, (7, 8)), (line, (0, 10)))]
    assert spreads == pytest.approx([0.5, 0], abs=0.01)


def test_both_radars_give_the_same_section():
    stepped, impulse = (section_picture(sections(agent, LINE)((0, 10))) for agent in (STEPPED, IMPULSE))
    assert np.corrcoef(stepped, impulse)[0, 1] > 0.85  # their pulses differ in shape


def test_a_mirrored_aperture_gives_the_same_features_and_a_mirrored_picture():
    section = sections(IMPULSE, LINE, point=(0.4 + SPACING, 0, 0.08))((0, 10))
    mirrored = dataclasses.replace(section, values=section.values[:, ::-1])
    assert describe_section(mirrored) == pytest.approx(describe_section(section))
    picture = section_picture(section).reshape(-1, 2 * SIDE + 1)
    assert np.abs(picture).max(axis=0).argmax() == SIDE + 1


def test_a_mine_that_outshines_the_surface_is_not_taken_for_it():
    profiler, plain = IMPULSE.kind.profiler(), [(1, 2e-9), (-0.2, 4e-9)]
    readings = [trace(IMPULSE, plain)] * 10 + [trace(IMPULSE, [*plain, (-0.6, 5e-9)])] * 10
    flights = [profiler.profile(each, learn=True).flight for each in readings]
    assert flights == pytest.approx([2e-9] * 20, abs=5e-11)


@pytest.mark.parametrize(("height", "flight"), [(None, 5e-9), (0.3, 2e-9), (0, 0)])
def test_a_stated_height_says_which_echo_is_the_surface(height, flight):
    agent = dataclasses.replace(IMPULSE, options=Options(height=height))
    layered = trace(agent, [(1, 2e-9), (-0.2, 4e-9), (-0.5, 7e-9)])
    assert agent.kind.profiler().profile(layered, learn=True).flight == pytest.approx(flight, abs=5e-11)


@quick
@given(
    st.builds(
        Options,
        st.sampled_from([1e-10, 8e-9, 1e-4]),
        st.sampled_from([16, 301]),
        st.sampled_from([(1e5, 2e5), (0.5e9, 3e9), (1e9, 1.01e9), (5e10, 1e11)]),
        st.sampled_from([None, 0, 1e-3, 100]),
    ),
    st.sampled_from([1e-30, 1, 1e30]),
)
def test_noise_gives_finite_features_whatever_the_options(options, gain):
    agent, random = dataclasses.replace(IMPULSE, options=options), np.random.default_rng(0)
    features = RunFeatures([agent], scan=Scan(Rig(Plot(0.3, 0.01), (agent,)), coarse_pass, training=True))
    for sample in range(1, 8):
        noise = (gain * random.normal(size=options.samples)).astype(np.float32)
        features.add(Look(sample, 0.05 * (sample - 1), 0), {"gpr": Capture("gpr", 0.0, noise)})
    assert np.isfinite(features.values("gpr")).all()
    assert not FeatureExtractor(agent).describe(Look(1, 0, 0), 0.0, np.ones(options.samples, np.float32))


def run(plot, cells, faults=(), final=True, agent=IMPULSE, training=False):
    """By cell: its last features, its last caveat, and how many times it was focused."""
    extractor = RevisingExtractor(agent, (24,), Scan(Rig(plot, (agent,)), coarse_pass, training))
    features, caveats, times = {}, {}, dict.fromkeys(cells, 0)
    for sample, (row, column) in enumerate(cells, 1):
        look = Look(sample, plot.xs[column], plot.ys[row], final=final)
        extracted = extractor.add(
            look, 0.0, None if (row, column) in faults else reading(agent, look.x, look.y)
        )
        for each, values in (*extracted.revised, (look, extracted.features)):
            if values:
                cell = plot.cell(each.x, each.y)
                features[cell], caveats[cell] = values, extractor.caveat(values)
                times[cell] += values[DENSE[0]] > 0
    return features, caveats, times


@pytest.mark.parametrize("plot", [LINE, GRID, Plot(0.01, 1.5), Plot(1.0, 0.01, 0.01)])
@pytest.mark.parametrize("order", ["rows", "backwards", "columns", "shuffled"])
def test_every_look_of_a_whole_plot_ends_fully_focused_in_any_order(plot, order):
    cells = serpentine(plot)
    cells = {
        "rows": cells,
        "backwards": cells[::-1],
        "columns": sorted(cells, key=lambda cell: cell[::-1]),
        "shuffled": [cells[n] for n in np.random.default_rng(1).permutation(len(cells))],
    }[order]
    features, caveats, times = run(plot, cells)
    assert {features[cell][DENSE[0]] for cell in cells} == {1}
    assert set(caveats.values()) == {""}
    if order == "rows":
        assert {times[cell] for cell in cells[24:]} == {1}


@pytest.mark.parametrize("plot", [LINE, GRID])
def test_gaps_and_a_failed_last_reading_leave_no_look_unfocused(plot):
    cells = serpentine(plot)
    features, caveats, _ = run(plot, [cell for n, cell in enumerate(cells) if n % 11 != 5], {cells[-1]})
    assert all(0.75 <= each[DENSE[0]] <= 1 for each in features.values())
    assert set(caveats.values()) == {""}


def test_lines_far_apart_are_focused_but_cannot_clear_ground():
    features, caveats, _ = run(GRID, [cell for cell in sorted(serpentine(GRID)) if cell[0] % 7 == 0])
    assert all(0 < each[DENSE[0]] < 0.5 for each in features.values())
    assert set(caveats.values()) == {FEW_NEIGHBOURS}


def test_the_looks_at_the_end_of_an_unfinished_or_short_run_cannot_clear_ground():
    _, caveats, _ = run(LINE, serpentine(LINE)[:30])
    assert list(caveats.values()) == [""] * 23 + [FEW_NEIGHBOURS] * 7
    features, caveats, _ = run(short := Plot(0.4, 0.01), serpentine(short))
    assert {(features[cell][DENSE[0]], caveats[cell]) for cell in caveats} == {(1, WARMING_UP)}


def test_a_radar_that_is_not_aimed_straight_down_is_not_focused_and_clears_nothing():
    _, caveats, times = run(LINE, serpentine(LINE), agent=dataclasses.replace(IMPULSE, aim="random"))
    assert (set(times.values()), set(caveats.values())) == ({0}, {FEW_NEIGHBOURS})


def test_a_raster_teaches_the_features_that_an_adaptive_scan_gets():
    coarse = coarse_pass(Rig(GRID, (IMPULSE,)))
    extra = [cell for cell in ((1, 8), (1, 7), (5, 5)) if cell not in coarse]
    adaptive, caveats, _ = run(GRID, [*coarse[:30], *extra[:1], *coarse[30:], *extra[1:]], final=False)
    raster, _, _ = run(GRID, serpentine(GRID), training=True)
    assert {(each[DENSE[0]], each[SPARSE[0]]) for each in adaptive.values()} == {(0, 1)}
    assert set(caveats.values()) == {""}
    for cell in ((0, 8), *extra[:2]):  # their backgrounds differ a little
        assert adaptive[cell]["sparse_peak_size"] == pytest.approx(raster[cell]["sparse_peak_size"], rel=0.1)


def test_only_the_latest_looks_are_remembered(monkeypatch):
    monkeypatch.setattr(scheduling, "MEMORY", 30)
    extractor, expired = RevisingExtractor(IMPULSE, (24,), Scan(Rig(LINE, (IMPULSE,)), coarse_pass)), []
    for sample, x in enumerate(LINE.xs, 1):
        extracted = extractor.add(Look(sample, x, 0), 0.0, reading(IMPULSE, x, 0))
        assert not {look.sample for look, _ in extracted.revised} & set(expired)
        expired.append(extracted.expired)
    assert expired == [None] * 30 + list(range(1, 12))


@pytest.mark.parametrize("plot", [LINE, Plot(8, 0.01), GRID])
def test_a_detection_has_a_depth_only_where_the_radar_heard_an_echo(plot):
    looks = [Look(n, plot.xs[column], plot.ys[row]) for n, (row, column) in enumerate(serpentine(plot), 1)]
    record = [
        Sample(Outcome(look, {}, {}), {"gpr": Capture("gpr", 0.0, reading(IMPULSE, look.x, look.y, index=2))})
        for look in looks
    ]
    peaks, rig = [Peak(0.41, 0, 1), Peak(plot.width, plot.length, 1)], Rig(plot, (IMPULSE,), permittivity=4)
    assert estimate_depths(rig, record, peaks) == [pytest.approx(0.08, abs=0.005), None]
    assert estimate_depths(rig, [], peaks) == [None, None]
    assert estimate_depths(Rig(plot, (AgentSettings("eye", "camera"),)), record, peaks) == [None, None]
