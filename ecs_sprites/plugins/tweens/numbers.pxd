# Reading and writing a number of any of `tweens.NUMBERS`, as a double.

from libc.math cimport isnan, rint
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    F4, U1, F8, I1, U2, I2, U4, I4, U8, I8


cdef inline double load(char* at, int kind, Py_ssize_t index) noexcept:
    if kind == F4: return (<float*>at)[index]
    if kind == U1: return (<uint8_t*>at)[index]
    if kind == F8: return (<double*>at)[index]
    if kind == I1: return (<int8_t*>at)[index]
    if kind == U2: return (<uint16_t*>at)[index]
    if kind == I2: return (<int16_t*>at)[index]
    if kind == U4: return (<uint32_t*>at)[index]
    if kind == I4: return (<int32_t*>at)[index]
    return (<uint64_t*>at)[index] if kind == U8 else <double>(<int64_t*>at)[index]


cdef inline double keep(char* at, int kind, Py_ssize_t index, double value, double low, double high) noexcept:
    """Store the nearest value that the column can hold, and return that."""
    value = low if value < low else high if value > high else value
    if kind == F4:
        (<float*>at)[index] = <float>value
        return <float>value
    if kind == F8:
        (<double*>at)[index] = value
        return value
    value = 0 if isnan(value) else rint(value)
    if kind == U1 or kind == I1: (<uint8_t*>at)[index] = <int64_t>value
    elif kind == U2 or kind == I2: (<uint16_t*>at)[index] = <int64_t>value
    elif kind == U4 or kind == I4: (<uint32_t*>at)[index] = <int64_t>value
    elif kind == U8: (<uint64_t*>at)[index] = <uint64_t>value
    else: (<int64_t*>at)[index] = <int64_t>value
    return value
