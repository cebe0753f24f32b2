"""W. J. Wolfe's fuzzy Hopfield-Tank network (INFORMS Journal on Computing 11(4), 1999)."""

from collections.abc import Sequence

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.networks.grid.grid import Grid, GridState, constant, dot
from neurotour.engine.networks.grid.readout import fuzzy_tour
from neurotour.engine.networks.grid.weights import Weights
from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.parameters import Real, Whole


class Fuzzy(Grid[GridState]):
    name = "fuzzy"
    title = "Wolfe's fuzzy Hopfield-Tank"
    about = (
        "Faint noise grows into a wave that runs across the grid. The fuzzy read-out sorts the "
        "cities by where the wave crosses their row, so there is a tour even if no neuron wins."
    )
    equations = (
        "net(x,i) = −Σ row x / n − Σ col i / n + Σa / n² − N(x,i) / n",
        "N(x,i) = Σy d(x,y) · (a(y,i−1) + a(y,i+1))",
        "a ← a + step · (a − m) · (M − a) · net,  with M = 1 and m = −1 / (n − 1)",
        "E = −½ Σ a · net",
    )
    equation_terms = {
        "row": ("−Σ row x / n",),
        "column": ("− Σ col i / n",),
        "global": ("+ Σa / n²",),
        "distance": ("− N(x,i) / n", "N(x,i)"),
    }
    start_range = "between 0 and 1e-10"
    step_name = "step"
    wolfe_phases = True

    step = Real(1, "size of each update", 1e-6, 1000)
    base = Whole(2, "stops either side of a peak that the read-out weighs", 0, 1000)
    max_iterations = Whole(10_000, "updates before the run ends ambiguous", 1, MAX_ITERATIONS)

    def prepare(self) -> None:
        n, d = self.n, self.cities.unit_distances
        self.weights = Weights(d, row=-1 / n, column=-1 / n, overall=1 / n**2, distance=-1 / n)
        self.m, self.M = constant(-1 / (n - 1)), constant(1)

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> GridState:
        a = 1e-10 * self.noise(seeds) if initial is None else initial
        return GridState(a, net=self.weights @ a)

    def update(self, stack: GridState, iteration: int) -> None:
        a = stack.a
        a += self.step * (a - self.m) * (self.M - a) * stack.net
        self.respond(stack, iteration + 1)

    def respond(self, stack: GridState, iteration: int) -> None:
        stack.net = self.weights @ stack.a

    def energy(self, state: GridState) -> Floats:
        return -0.5 * dot(state.a, state.net)

    def tour(self, state: GridState) -> Ints:
        decided = super().tour(state)
        return fuzzy_tour(state.a, self.base) if decided is None else decided

    @property
    def bounds(self) -> tuple[float, float]:
        return float(self.m), float(self.M)

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, max(1, round(150 * self.n / self.step)))
