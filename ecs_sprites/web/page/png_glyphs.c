/* FreeType's reader of glyphs that are stored as PNG, as emoji are. It asks Pillow in place of libpng. */
#include <Python.h>
#include <freetype/internal/ftobjs.h>
#include <freetype/internal/tttypes.h>

static const char DECODE[] =
    "import io, PIL.Image\n"
    "image = PIL.Image.open(io.BytesIO(png), formats=['PNG'])\n"
    "found = *image.size, image.convert('RGBA').tobytes('raw', 'BGRa')\n";

/* With `is_whole` the PNG is the glyph, and gives its size. Otherwise it is a part of the slot's bitmap. */
FT_Error Load_SBit_Png(FT_GlyphSlot slot, FT_Int x, FT_Int y, FT_Int bits, TT_SBit_Metrics metrics,
                       FT_Memory memory, FT_Byte *png, FT_UInt length, FT_Bool is_whole, FT_Bool size_only) {
    FT_Bitmap *map = &slot->bitmap;
    FT_Error error = FT_Err_Invalid_File_Format;
    int width, height;
    const char *pixels;
    Py_ssize_t size;
    PyObject *names = Py_BuildValue("{sy#}", "png", png, (Py_ssize_t)length);
    PyObject *ran = names ? PyRun_String(DECODE, Py_file_input, names, names) : NULL;
    if (!ran || !PyArg_ParseTuple(PyDict_GetItemString(names, "found"), "iiy#", &width, &height, &pixels, &size))
        goto end;
    if (x < 0 || y < 0 || width > 0x7FFF || height > 0x7FFF) goto end;
    if (is_whole) {
        map->width = metrics->width = width;
        map->rows = metrics->height = height;
        map->pixel_mode = FT_PIXEL_MODE_BGRA;
        map->pitch = 4 * width;
        map->num_grays = 256;
    }
    if (map->pixel_mode != FT_PIXEL_MODE_BGRA || x + width > map->width || y + height > map->rows) goto end;
    error = is_whole && !size_only ? ft_glyphslot_alloc_bitmap(slot, size) : FT_Err_Ok;
    for (int row = 0; !error && !size_only && row < height; row++)
        memcpy(map->buffer + (y + row) * map->pitch + 4 * x, pixels + 4 * width * row, 4 * width);
end:
    PyErr_Clear();
    Py_XDECREF(ran);
    Py_XDECREF(names);
    return error;
}
