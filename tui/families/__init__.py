"""How each family of networks is drawn and inspected."""

from neurotour.engine.networks.attention import Attention
from neurotour.engine.networks.chaotic import Chaotic
from neurotour.engine.networks.grid.grid import Grid
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.ring.ring import Ring
from neurotour.engine.networks.search.search import Search
from neurotour.tui.families.attention import AttentionView
from neurotour.tui.families.grid import ChaoticView, GridView
from neurotour.tui.families.plain import View
from neurotour.tui.families.ring import RingView
from neurotour.tui.families.search import SearchView

VIEW_BY_CLASS: dict[type, View] = {
    Network: View(),
    Grid: GridView(),
    Chaotic: ChaoticView(),
    Ring: RingView(),
    Search: SearchView(),
    Attention: AttentionView(),
}


def view_of(network: Network) -> View:
    return next(VIEW_BY_CLASS[base] for base in type(network).__mro__ if base in VIEW_BY_CLASS)
