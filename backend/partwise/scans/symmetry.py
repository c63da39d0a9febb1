from ..arrays import Floats
from ..geometry.frame import Frame


def centred_on_mirror(points: Floats, frame: Frame) -> Frame:
    return frame
