"""Finding the lifetimes that have run out."""

from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, value_at


def with_due(list tables, FieldLayout field not None, int64_t now):
    """Those of `tables` in which some row's tick in `field` has come."""
    cdef list found = []
    cdef TableMemory table
    cdef ColumnMemory column
    cdef Py_ssize_t row
    if field.size != 8:
        raise ValueError("this is not a field of ticks")
    for table in tables:
        column = table.need(field)
        for row in range(table.count if column.stride else min(table.count, 1)):
            if (<int64_t*>value_at(column, row))[0] <= now:
                found.append(table)
                break
    return found
