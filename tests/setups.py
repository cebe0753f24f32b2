"""For tests that begin from a network."""

from neurotour.engine.runs.setup import Setup, Start


def setup_of(network, seed=0, initial=None):
    start = None if initial is None else Start(initial)
    return Setup(network.cities, type(network), network.changed, seed, start)


def run_of(network, seed=0, initial=None):
    return setup_of(network, seed, initial).run()


def make_network(cities, name=None, settings=None):
    return Setup.of(cities, name, settings).network
