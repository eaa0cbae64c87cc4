from libc.stdint cimport int64_t, uint64_t

ctypedef float single

# miniaudio's ma_decoder_read_pcm_frames and ma_decoder_seek_to_pcm_frame.
ctypedef int (*Read)(void* decoder, void* frames, uint64_t wanted, uint64_t* got) noexcept nogil
ctypedef int (*Seek)(void* decoder, uint64_t frame) noexcept nogil


cdef struct Frame:
    float left
    float right


# A value that moves to its target in a straight line.
cdef struct Ramp:
    double target
    double step
    int64_t left        # frames to go


# Where a channel's frames come from: a whole sound, or the piece that was decoded last.
cdef struct Source:
    float* samples      # interleaved
    int64_t count       # frames in `samples`
    int64_t cursor
    int width           # samples in a frame
    float* gains        # left and right for each of them, if there are more than 2
    bint is_looping
    int overrun         # silent frames given since the end
    void* decoder       # NULL for a whole sound
    Read read
    Seek seek


cdef enum:
    VOLUME
    LEFT
    RIGHT
    PAUSE
    STOP
    RAMPS


cdef struct Playback:
    Source source
    Frame window[4]     # the output lies between frames 1 and 2 of these
    double phase        # how far past frame 1 it lies
    double step         # frames of the source for each frame of output
    double played       # frames of the source so far, with all rounds of a loop
    Ramp ramps[5]       # as many as RAMPS; the gain of a side is their product
    bint is_finished


cdef struct Desk:
    void* lock          # guards this struct, and every Playback in it
    Playback** playbacks
    int count
    int64_t fed         # frames that have been taken to be heard
    double limit        # the limiter's gain
    double recovery     # what that gain regains in a frame
