#include "render/text.h"

#include <stddef.h>

enum { CAP_HEIGHT = 14, DESCENT = 5, LETTER_GAP = 3, CURVE_CHORDS = 6 };

// A glyph is its width and then its strokes, with y up from the baseline and 10 for the height of
// an x. "M x y" lifts the pen, "x y" draws a line, and "Q cx cy x y" a quadratic curve.
#define BOWL "M4 10 Q8 10 8 5 Q8 0 4 0 Q0 0 0 5 Q0 10 4 10"
#define OVAL "M6 14 Q12 14 12 7 Q12 0 6 0 Q0 0 0 7 Q0 14 6 14"
#define HUMP "M0 6 Q1 10 4.5 10 Q7.5 10 7.5 6.5 7.5 0"
#define LOBE "M0 0 0 14 5 14 Q9 14 9 10.2 Q9 6.4 5 6.4 0 6.4"
#define DOT(x, y) " M" #x " " #y " " #x " " #y ".5"

static const char *const glyphs[] = {
    "3",
    "1 M.5 14 .5 4.5" DOT(.5, 0),
    "3 M0 14 0 10 M3 14 3 10",
    "10 M2 0 4 14 M6 0 8 14 M0 4.5 9.5 4.5 M.5 9.5 10 9.5",
    "8 M4 16 4 -2 M7.5 12.5 Q0 15 0 10.5 Q0 8 4 7 Q8 6 8 3.5 Q8 -1 0 1.5",
    "12 M1 0 11 14 M2 14 Q4 14 4 11 Q4 8 2 8 Q0 8 0 11 Q0 14 2 14 M10 6 Q12 6 12 3 Q12 0 10 0 Q8 0 "
    "8 3 Q8 6 10 6",
    "11 M11 0 3 9.5 Q0 14 4.5 14 Q9 13 4 8.5 Q0 6 0 3.5 Q0 0 4 0 Q9 0 10 6.5",
    "1 M.5 14 .5 10",
    "3 M3 15 Q-3 6 3 -3",
    "3 M0 15 Q6 6 0 -3",
    "7 M3.5 14 3.5 6 M0 12 7 8 M0 8 7 12",
    "8 M0 6 8 6 M4 2 4 10",
    "2 M1.5 .5 0 -3",
    "5 M0 6 5 6",
    "1" DOT(.5, 0),
    "6 M0 -1 6 15",
    "8 M4 14 Q8 14 8 7 Q8 0 4 0 Q0 0 0 7 Q0 14 4 14",
    "8 M1 11.5 5 14 5 0",
    "8 M.3 11.5 Q1 14 4 14 Q7.7 14 7.7 10.3 Q7.7 8 4 4.5 0 0 8 0",
    "8 M.5 12.5 Q1.5 14 4 14 Q7.5 14 7.5 10.8 Q7.5 7.5 3 7.5 Q8 7.5 8 3.8 Q8 0 4 0 Q1 0 0 1.5",
    "8 M6.3 0 6.3 14 0 4 8.3 4",
    "8 M7.3 14 1 14 .6 8 Q2 8.8 4 8.8 Q8 8.8 8 4.4 Q8 0 3.7 0 Q1 0 0 1.3",
    "8 M7 13.5 Q0 15.5 0 6 Q0 0 4 0 Q8 0 8 4.4 Q8 8.7 4.2 8.7 Q1 8.7 0 5.5",
    "8 M0 14 8 14 2.7 0",
    "8 M4 14 Q7.5 14 7.5 10.8 Q7.5 7.6 4 7.6 Q0 7.6 0 3.8 Q0 0 4 0 Q8 0 8 3.8 Q8 7.6 4 7.6 Q.5 7.6 "
    ".5 10.8 Q.5 14 4 14",
    "8 M1 .5 Q8 -1.5 8 8 Q8 14 4 14 Q0 14 0 9.6 Q0 5.3 3.8 5.3 Q7 5.3 8 8.5",
    "1" DOT(.5, 0) DOT(.5, 8),
    "2 M1.5 .5 0 -3" DOT(1.5, 8),
    "8 M8 10 0 6 8 2",
    "8 M0 8 8 8 M0 4 8 4",
    "8 M0 10 8 6 0 2",
    "7 M0 12.5 Q1 14 3.5 14 Q7 14 7 11 Q7 9 5 8 Q3.3 7 3.3 4.5" DOT(3.3, 0),
    "13 M9 9 Q4 10.5 4 5.5 Q4 1 9 4 M9 9 9 3 Q13 2 13 7 Q13 13 6.5 13 Q0 13 0 6 Q0 -3 10 -1",
    "11 M0 0 5.5 14 11 0 M1.8 4.3 9.2 4.3",
    "9 M0 7.5 4.5 7.5 Q8.5 7.5 8.5 10.8 Q8.5 14 4.5 14 0 14 0 0 5 0 Q9 0 9 3.8 Q9 7.5 4.5 7.5",
    "10 M10 12.7 Q8.5 14 6 14 Q0 14 0 7 Q0 0 6 0 Q8.5 0 10 1.3",
    "10 M0 0 0 14 3.5 14 Q10 14 10 7 Q10 0 3.5 0 0 0",
    "8 M8 14 0 14 0 0 8 0 M0 7.3 7 7.3",
    "8 M8 14 0 14 0 0 M0 7.3 7 7.3",
    "11 M10.5 12.7 Q9 14 6 14 Q0 14 0 7 Q0 0 6 0 Q9 0 11 1.5 11 6.5 6.5 6.5",
    "10 M0 0 0 14 M10 0 10 14 M0 7.3 10 7.3",
    "1 M.5 0 .5 14",
    "6 M6 14 6 3.5 Q6 0 3 0 Q.5 0 0 2",
    "9 M0 0 0 14 M8.5 14 0 5.5 M3 8.3 9 0",
    "8 M0 14 0 0 8 0",
    "12 M0 0 0 14 6 2 12 14 12 0",
    "10 M0 0 0 14 10 0 10 14",
    "12 " OVAL,
    "9 " LOBE,
    "12 " OVAL " M7.5 3 12 -1.5",
    "9 " LOBE " M5 6.4 9 0",
    "9 M8.3 12.8 Q7 14 4.5 14 Q.3 14 .3 10.7 Q.3 8.2 4.5 7.2 Q9 6.2 9 3.5 Q9 0 4.5 0 Q1.5 0 0 1.5",
    "10 M0 14 10 14 M5 14 5 0",
    "10 M0 14 0 5 Q0 0 5 0 Q10 0 10 5 10 14",
    "11 M0 14 5.5 0 11 14",
    "15 M0 14 3.7 0 7.5 13 11.3 0 15 14",
    "10 M0 0 10 14 M0 14 10 0",
    "10 M0 14 5 6 10 14 M5 6 5 0",
    "10 M.5 14 10 14 0 0 10 0",
    "3 M3 15 0 15 0 -3 3 -3",
    "6 M0 15 6 -1",
    "3 M0 15 3 15 3 -3 0 -3",
    "8 M0 9 4 14 8 9",
    "8 M0 -2.5 8 -2.5",
    "3 M0 15 3 12",
    "7.5 M.8 9 Q2 10 4 10 Q7.5 10 7.5 6.5 7.5 0 M7.5 5.7 4 5.7 Q0 5.7 0 2.8 Q0 0 3 0 Q6.5 0 7.5 "
    "3.3",
    "8 " BOWL " M0 0 0 14.5",
    "7 M7 9.2 Q6 10 4.3 10 Q0 10 0 5 Q0 0 4.3 0 Q6 0 7 .8",
    "8 " BOWL " M8 0 8 14.5",
    "8 M0 5.3 8 5.3 Q8 10 4 10 Q0 10 0 5 Q0 0 4.5 0 Q6.3 0 7.5 .8",
    "5 M2 0 2 11.5 Q2 15 5.5 14.3 M0 10 5 10",
    "8 " BOWL " M8 10 8 0 Q8 -4.3 4 -4.3 Q2 -4.3 .8 -3.5",
    "7.5 M0 0 0 14.5 " HUMP,
    "1 M.5 0 .5 10" DOT(.5, 13),
    "2.5 M2 10 2 -2 Q2 -4.3 -.5 -4.3" DOT(2, 13),
    "7 M0 0 0 14.5 M6.5 10 0 4 M2.3 6 7 0",
    "1 M.5 0 .5 14.5",
    "13 M0 0 0 10 M0 6 Q1 10 3.8 10 Q6.5 10 6.5 6.5 6.5 0 M6.5 6 Q7.5 10 10.3 10 Q13 10 13 6.5 13 "
    "0",
    "7.5 M0 0 0 10 " HUMP,
    "8 " BOWL,
    "8 " BOWL " M0 10 0 -4.3",
    "8 " BOWL " M8 10 8 -4.3",
    "4.5 M0 0 0 10 M0 5.5 Q1 10.3 5 10",
    "7 M6.5 9.2 Q5.3 10 3.5 10 Q.2 10 .2 7.6 Q.2 5.8 3.5 5.1 Q7 4.4 7 2.5 Q7 0 3.4 0 Q1.3 0 0 1",
    "5 M1.8 13 1.8 2.5 Q1.8 -.5 5 .2 M0 10 5 10",
    "7.5 M7.5 10 7.5 0 M7.5 4 Q6.5 0 3 0 Q0 0 0 3.5 0 10",
    "8 M0 10 4 0 8 10",
    "12 M0 10 3 0 6 9.5 9 0 12 10",
    "8 M0 0 8 10 M0 10 8 0",
    "8 M0 10 4 0 M8 10 3.3 -2 Q2.4 -4.4 .5 -4.3",
    "7 M.3 10 7 10 0 0 7 0",
    "4 M4 15 Q2 15 2 11 Q2 6 0 6 Q2 6 2 1 Q2 -3 4 -3",
    "1 M.5 15 .5 -4",
    "4 M0 15 Q2 15 2 11 Q2 6 4 6 Q2 6 2 1 Q2 -3 0 -3",
    "8 M0 5.5 Q2 8.5 4 6 Q6 3.5 8 6.5",
};

_Static_assert(sizeof glyphs / sizeof *glyphs == '~' - ' ' + 1,
               "one glyph for each printable character");

// NULL for the later bytes of a UTF-8 character.
static const char *glyph_of(char c) {
    unsigned char code = (unsigned char)c;
    if ((code & 0xC0U) == 0x80) return NULL;
    return glyphs[(code >= ' ' && code <= '~' ? code : '?') - ' '];
}

// Reads digits by hand, since strtod would follow a locale that a scenario has set.
static double read_number(const char **at) {
    while (**at == ' ') ++*at;
    double sign = **at == '-' ? -1 : 1, value = 0;
    if (sign < 0) ++*at;
    for (; **at >= '0' && **at <= '9'; ++*at) value = 10 * value + (**at - '0');
    if (**at == '.') {
        value += ((*at)[1] - '0') / 10.0;
        *at += 2;
    }
    return sign * value;
}

static Vec read_point(const char **at, Vec origin, double unit) {
    double x = read_number(at);
    return vec_step(origin, unit, (Vec){x, -read_number(at)});
}

static void trace_glyph(Canvas *canvas, const char *strokes, Vec origin, double unit,
                        double radius) {
    Vec pen = origin;
    while (*strokes) {
        char command = *++strokes; // each stroke follows one space
        if (command == 'M' || command == 'Q') strokes++;
        Vec first = read_point(&strokes, origin, unit),
            end = command == 'Q' ? read_point(&strokes, origin, unit) : first;
        Vec start = pen;
        for (int i = command == 'Q' ? 1 : CURVE_CHORDS; i <= CURVE_CHORDS; i++) {
            double t = (double)i / CURVE_CHORDS;
            Vec next = vec_mix(vec_mix(start, first, t), vec_mix(first, end, t), t);
            if (command != 'M') canvas_trace(canvas, pen, next, radius);
            pen = next;
        }
    }
}

double text_width(const char *text, double size) {
    double units = 0;
    for (; *text; text++) {
        const char *glyph = glyph_of(*text);
        if (glyph) units += read_number(&glyph) + LETTER_GAP;
    }
    return greater(units - LETTER_GAP, 0) * size / CAP_HEIGHT;
}

void text_draw(Canvas *canvas, const char *text, Vec at, double size, Rgb color) {
    double unit = size / CAP_HEIGHT, radius = greater(0.8 * unit, 0.5);
    Bounds line = {{at.x, at.y - size}, {at.x + text_width(text, size), at.y}};
    if (!canvas_begin(canvas, bounds_grow(line, DESCENT * unit + radius))) return;
    for (; *text; text++) {
        const char *glyph = glyph_of(*text);
        if (!glyph) continue;
        double width = read_number(&glyph);
        trace_glyph(canvas, glyph, at, unit, radius);
        at.x += (width + LETTER_GAP) * unit;
    }
    canvas_paint(canvas, plain_paint(color, radius));
}
