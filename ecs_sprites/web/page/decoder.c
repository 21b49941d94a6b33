/* OGG Vorbis, MP3 and FLAC, for soundfile.py beside this file. */
#define STB_VORBIS_HEADER_ONLY
#include "stb_vorbis.c"
#define MA_NO_DEVICE_IO
#define MA_NO_ENCODING
#define MA_NO_GENERATION
#define MA_NO_THREADING
#define MA_NO_ENGINE
#define MA_NO_NODE_GRAPH
#define MA_NO_RESOURCE_MANAGER
#define MA_NO_WAV
#define MINIAUDIO_IMPLEMENTATION
#undef __EMSCRIPTEN__ /* whose own headers only playing would need */
#include "miniaudio.h"
#undef STB_VORBIS_HEADER_ONLY
#include "stb_vorbis.c"
#define EXPORT __attribute__((visibility("default")))

/* `facts` gets the rate, the channels and the frames. `data` must outlive the decoder. */
EXPORT ma_decoder *decoder_open(const void *data, size_t size, ma_uint64 *facts) {
    ma_decoder *decoder = malloc(sizeof *decoder);
    ma_decoder_config config = ma_decoder_config_init(ma_format_f32, 0, 0);
    if (!decoder || ma_decoder_init_memory(data, size, &config, decoder) != MA_SUCCESS) {
        free(decoder);
        return NULL;
    }
    facts[0] = decoder->outputSampleRate;
    facts[1] = decoder->outputChannels;
    ma_decoder_get_length_in_pcm_frames(decoder, &facts[2]);
    return decoder;
}

EXPORT size_t decoder_read(ma_decoder *decoder, float *samples, size_t frames) {
    ma_uint64 read = 0;
    ma_decoder_read_pcm_frames(decoder, samples, frames, &read);
    return read;
}

EXPORT int decoder_seek(ma_decoder *decoder, size_t frame) {
    return ma_decoder_seek_to_pcm_frame(decoder, frame);
}

EXPORT void decoder_close(ma_decoder *decoder) {
    ma_decoder_uninit(decoder);
    free(decoder);
}
