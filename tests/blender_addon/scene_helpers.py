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
