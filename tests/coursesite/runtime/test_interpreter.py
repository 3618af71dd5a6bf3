import gzip
from dataclasses import replace

import numpy as np
import pytest

from bare_page import write_site
from coursesite.errors import CourseError, Location
from coursesite.runtime import Source, gather, start
from engines import ENGINES

pytestmark = pytest.mark.slow
WHERE = Location("a.qmd", 10)
MAIN = b"""\
import numpy as np
from course_runtime import emit

def run(code):
    emit("started")
    return eval(code)

def spin(_):
    emit("spinning")
    while True: pass

async def rest(_):
    import asyncio, pickle
    async with asyncio.TaskGroup() as group:
        task = group.create_task(asyncio.sleep(0, "slept"))
    generator = pickle.loads(pickle.dumps(np.random.default_rng(5)))
    return [task.result(), generator.normal(), "RandomState" in dir(np.random)]
"""


@pytest.fixture
def program(context):
    return gather({"main.py": Source(MAIN, WHERE)}, context, WHERE)


def test_calls_errors_and_the_parts_that_load_late(context, program):
    with start(program, context, WHERE) as python:
        assert (
            python.call("main:run", "print('noise') or __import__('sys').platform") == "emscripten"
        )
        assert python.take_messages(str) == ["started"]
        for code, cause in [("1 / 0", "ZeroDivisionError"), ("exit(3)", "SystemExit")]:
            with pytest.raises(CourseError, match=f"a.qmd:15: {cause}"):
                python.call("main:run", code)
        seeded = "np.random.default_rng(5).random()"
        assert python.call("main:run", seeded) == eval(seeded)
        assert "numpy.random.mtrand" not in python.call("main:run", "[*__import__('sys').modules]")
        assert python.call("main:rest") == ["slept", np.random.default_rng(5).normal(), True]
        # An extension's own JavaScript calls Python's C functions by these names.
        assert python.call("main:run", "__import__('js').eval('_Py_IsInitialized()')") == 1
        # Between them these load every extension of NumPy, which tests our edits to the linker.
        for code in [
            "np.linalg.solve([[2, 1], [1, 3]], [1, 2]).round(9).tolist()",
            "np.fft.ifft(np.fft.fft([1, 2, 3])).real.round(9).tolist()",
            "[np.random.Generator(g(1)).random() for g in (np.random.Philox, np.random.SFC64)]",
            "np.random.RandomState(1).rand()",
            "[np.random.default_rng(s).random() for s in ([1, 2], np.random.SFC64(3))]",
            "np.polynomial.Polynomial([1, 2])(3.0) + np.ma.array([1, 9], mask=[0, 1]).mean()",
            "np.testing.assert_allclose(np.unique([2, 1, 2]), [1, 2])",
            "__import__('statistics').NormalDist().cdf(0)",
            "__import__('socket').AI_PASSIVE + __import__('subprocess').PIPE",
        ]:
            assert python.call("main:run", code) == eval(code)


def test_an_endless_loop_is_stopped(context, program):
    with (
        start(program, replace(context, time_limit=0.3), WHERE) as python,
        pytest.raises(CourseError, match=r"a\.qmd:10: Python did not finish within 0\.3 seconds"),
    ):
        python.call("main:spin")


def test_in_the_browser(context, program, page, serve):
    with start(program, context, WHERE) as python:
        python.call("main:run", "__import__('fractions').__name__")
        bundle = python.bundle()
    site = context.root / "site"
    given = write_site(bundle, context.cache, site)
    own = gzip.decompress((site / "runtime" / bundle.launch.program.name).read_bytes())
    assert b".pyc" in own

    requested = []
    page.context.on("request", lambda request: requested.append(request.url))
    page.goto(serve(site))
    page.evaluate(
        """async ({ client, worker, launch }) => {
          const { Python } = await import(`./${client}`);
          const onmessage = (message) => message === "spinning" && python.terminate();
          window.python = new Python(worker, { onmessage });
          window.program = await python.load(launch);
        }""",
        given,
    )

    def call(function, code=None):
        script = "args => program.call(...args).catch((error) => error.message)"
        return page.evaluate(script, [f"main:{function}", code])

    assert call("run", "str(__import__('fractions').Fraction(2, 4))") == "1/2"
    assert not any("-more-" in url for url in requested)
    late = "__import__('colorsys').rgb_to_hsv(1, 0, 0)[1]"
    page.context.route("**/*-more-*", lambda route: route.abort())
    assert "could not be downloaded" in call("run", late)
    page.context.unroute("**/*-more-*")
    assert call("run", late) == 1
    assert call("spin") == "Python was stopped."


@pytest.mark.parametrize("engine", ENGINES)
def test_other_browsers_fetch_on_demand_and_keep_what_they_fetched(context, program, serve, engine):
    with start(program, context, WHERE) as python:
        bundle = python.bundle()
    site = context.root / "site"
    given = write_site(bundle, context.cache, site)
    script = """async ({ client, worker, launch }) => {
      const { Python } = await import(new URL(client, location.href));
      const program = await new Python(worker).load(launch);
      const spectrum = await program.call("main:run", "abs(np.fft.fft([1, 2])).tolist()");
      await new Promise((stored) => setTimeout(stored, 2000));
      return spectrum;
    }"""
    url = serve(site)
    with ENGINES[engine]() as tab:
        for visit in ("first", "second"):
            tab.goto(f"{url}?{visit}")
            assert tab.evaluate(script, given) == [3, 1], visit
            for path in [*site.glob("runtime/*.pack"), *site.glob("runtime/*.wasm")]:
                path.unlink()
