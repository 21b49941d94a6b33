from ecs_sprites.plugins.crowds.detours cimport Point
from ecs_sprites.plugins.crowds.terrain cimport Terrain


cdef bint nearest_reachable(Terrain terrain, Point start, Point half, Point goal, Point *found) except -1
