"""SPA-VAE's equations, each against a value worked out another way."""

import numpy as np
import pytest
import torch
from helpers import program_pieces
from partwise.completion import twins
from partwise.core.assembly import Assembly
from partwise.core.transforms import MIRROR, translation
from partwise.models.spa_vae import config, losses
from partwise.models.spa_vae.model import SpaVae
from partwise.models.spa_vae.primitives import Primitives, rotation_matrices
from partwise.models.spa_vae.tree import TreeLayer
from partwise.training import generator
from partwise.training.data.programs import PROGRAMS
from scipy.spatial.transform import Rotation


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def spheres(radii, centres):
    count = len(radii)
    shapes = torch.tensor([[[r, r, r, 1, 1, 0, 0, 0] for r in radii]])
    identity = torch.eye(3).expand(1, count, 3, 3)
    present = torch.ones(1, count, dtype=torch.bool)
    return Primitives(shapes, identity, torch.tensor([centres]), torch.eye(count)[None], present)


def chamfer(a, b):
    squared = torch.cdist(a.double(), b.double()) ** 2
    return squared.min(0).values.mean() + squared.min(1).values.mean()


def test_quaternions_turn_as_scipy_does():
    quaternions = torch.randn(20, 4)
    expected = Rotation.from_quat(quaternions.roll(-1, 1)).as_matrix()
    assert rotation_matrices(quaternions).numpy() == pytest.approx(expected, abs=1e-5)


def test_points_distance_is_the_brute_force_chamfer_of_each_part_in_value_and_gradient():
    cloud, labels = torch.rand(2, 90, 3), torch.randint(3, (2, 90))
    points = torch.rand(2, 4, 30, 3, requires_grad=True)  # the fourth part has no share of the cloud
    fast = losses.points_distance(cloud, labels, points)
    slow = sum(chamfer(cloud[b][labels[b] == m], points[b, m]) for b in range(2) for m in range(3)) / 2
    assert fast.item() == pytest.approx(slow.item(), rel=1e-5)
    torch.testing.assert_close(*(torch.autograd.grad(loss, points)[0] for loss in (fast, slow)))


def test_primitives_distance_between_concentric_spheres_is_twice_the_squared_gap():
    parts = spheres([0.3], [[0.0, 0, 0]])
    cloud = 0.5 * torch.nn.functional.normalize(torch.randn(1, 6000, 3), dim=-1)
    surface = parts.surface(6000)
    matches = losses.nearest_sample(cloud, surface, parts.present)
    assert losses.primitives_distance(cloud, surface, parts, matches).item() == pytest.approx(0.08, rel=0.01)


def test_points_are_labelled_by_their_nearest_present_primitive():
    parts = spheres([0.1, 0.1, 0.1], [[0.0, 0, 0], [1, 0, 0], [2, 0, 0]])
    cloud, present = (
        torch.tensor([[[0.2, 0, 0], [0.8, 0, 0], [2, 0, 0]]]),
        torch.tensor([[True, True, False]]),
    )
    assert (losses.nearest_sample(cloud, parts.surface(100), present) // 100).tolist() == [[0, 1, 1]]


def test_overlap_of_nested_and_of_separate_spheres():
    nested, apart = spheres([0.4, 0.2], [[0.0, 0, 0]] * 2), spheres([0.4, 0.2], [[0.0, 0, 0], [1, 0, 0]])
    # The small sphere's points have H = (0.2 / 0.4)^2 in the large one; the reverse adds nothing.
    assert losses.overlap(nested.surface(50), nested, 1).item() == pytest.approx((1 - 0.25) / 2, abs=1e-4)
    assert losses.overlap(apart.surface(50), apart, 1).item() == 0


def test_diversity_and_assignment_by_hand():
    shapes = spheres([0.1, 0.3], [[0.0, 0, 0]] * 2).shapes
    assert losses.diversity(shapes).item() == pytest.approx(np.tanh(-4 * 3 * 0.2**2))
    assert losses.assignment(torch.eye(3)[None, [0, 0, 2, 2]]).item() == pytest.approx(1 / 3)


def test_assignment_is_hard_forward_and_has_the_soft_gradient():
    decoder, codes = SpaVae(config.PAPER).decoder, torch.randn(5, 256)
    torch.manual_seed(1)
    decoded = decoder(codes)
    torch.manual_seed(1)
    gumbel = -torch.empty_like(decoded.assignment_logits).exponential_().log()
    soft, hard = (decoded.assignment_logits + gumbel).softmax(-1), decoded.slots.assignment
    torch.testing.assert_close(hard.detach(), torch.eye(3)[soft.argmax(-1)])
    weights = torch.randn_like(soft)
    gradients = [
        torch.autograd.grad((a * weights).sum(), decoder.assign.bias, retain_graph=True) for a in (hard, soft)
    ]
    torch.testing.assert_close(*gradients)


def test_a_tree_node_sums_its_ancestors_and_its_branched_parent():
    layer, tree = (
        TreeLayer([5, 4], features=3, nodes=2, degree=3, support=10),
        [torch.randn(1, 1, 5), torch.randn(1, 2, 4)],
    )
    parent, child = 1, 2
    branched = torch.nn.functional.leaky_relu(tree[1][0, parent] @ layer.branch[parent], 0.2).view(3, 4)[
        child
    ]
    inherited = layer.ancestors[0](tree[0][0, 0]) + layer.ancestors[1](tree[1][0, parent])
    torch.testing.assert_close(
        layer(tree)[0, 3 * parent + child], inherited + layer.narrow(layer.widen(branched))
    )


def test_a_point_is_measured_to_the_surface_itself():
    ball, points = (
        spheres([0.3], [[0.1, 0, 0]]),
        torch.tensor([[[0.6, 0, 0], [0.1, 0.2, 0], [0.5, 0.4, 0.4]]]),
    )
    expected = torch.tensor([0.2, 0.1, 0.4 * 3**0.5 - 0.3]) ** 2
    torch.testing.assert_close(ball.squared_distances(points)[0, 0], expected)
    board = ball._replace(shapes=torch.tensor([[[0.5, 0.5, 0.03, 0.05, 0.05, 0, 0, 0]]]))
    above, within = board.squared_distances(torch.tensor([[[0.4, 0.2, 0.13], [0.4, 0.2, 0.02]]]))[0, 0].sqrt()
    assert (above, within) == pytest.approx((0.1, 0.01), abs=1e-3)


@pytest.mark.parametrize("category", PROGRAMS)
def test_every_program_piece_survives_the_slots(category):
    model = SpaVae(config.PRODUCT)
    pieces = program_pieces(category, 60)
    slots = generator.known_slots(model, np.array([model.layout.to_record(piece) for piece in pieces]))

    def rows(piece):
        table = np.column_stack([piece.poses.reshape(-1, 16), piece.shapes[piece.assignment]])
        return table[np.argsort(piece.roles, kind="stable")]

    for row, piece in enumerate(pieces):
        back = model.layout.to_assembly(slots, row, category, None)
        assert len(back.shapes) == len(piece.shapes)
        assert rows(back) == pytest.approx(rows(piece), abs=1e-6)


def test_completion_by_similarity_copies_points_to_twins_only():
    shapes = np.array([[0.1, 0.1, 0.1, 1, 1, 0, 0, 0], [0.2, 0.2, 0.2, 1, 1, 0, 0, 0]])
    poses = np.array([translation((1, 0, 0)), MIRROR @ translation((1, 2, 0)), translation((0, 5, 0))])
    piece = Assembly("", shapes, poses, np.array([0, 0, 1]), ("Leg", "Leg", "Seat"))
    copies, sources = twins.similarity(piece, np.eye(4), np.array([[1.1, 0, 0], [0, 5.2, 0]]))
    assert copies == pytest.approx(np.array([[-1.1, 2, 0]]))
    assert sources == pytest.approx(np.array([[1.1, 0, 0]]))
