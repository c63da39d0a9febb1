import numpy as np


def add_object(bpy, vertices, faces=()):
    data = bpy.data.meshes.new("Scan")
    data.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(faces).tolist())
    added = bpy.data.objects.new("Scan", data)
    bpy.context.collection.objects.link(added)
    added.select_set(True)
    bpy.context.view_layer.objects.active = added
    return added


def world_points(bpy, *objects):
    bpy.context.view_layer.update()
    return np.array([o.matrix_world @ vertex.co for o in objects for vertex in o.data.vertices])


def child(parent, name):
    return next(item for item in parent.children if item.name.startswith(name))


def attribute(item, name):
    return np.array([value.value for value in item.data.attributes[name].data])


def select(bpy, *items):
    bpy.ops.object.select_all(action="DESELECT")
    for item in items:
        item.select_set(True)
    bpy.context.view_layer.objects.active = items[0]


def legs(root):
    return [item for item in root.children if item.name.startswith("Leg")]


def size(bpy, *items):
    return np.ptp(world_points(bpy, *items), axis=0)


def add_collection(bpy, *items, excluded=False, only=False):
    """With `only`, the objects leave their other collections."""
    collection = bpy.data.collections.new("A Collection")
    bpy.context.scene.collection.children.link(collection)
    for item in items:
        for other in item.users_collection * only:
            other.objects.unlink(item)
        collection.objects.link(item)
    bpy.context.view_layer.layer_collection.children[collection.name].exclude = excluded
    return collection


def reopen(bpy, path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
