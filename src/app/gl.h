/* gl.h - the OpenGL functions in use, looked up through SDL. The program is therefore not linked to an OpenGL
 * library, and starts where there is none. */
#ifndef LANEVIEW_APP_GL_H
#define LANEVIEW_APP_GL_H

#include <GL/glcorearb.h>

#include "base/error.h"

/* clang-format off */
#define GL_FUNCTIONS(X) \
    X(ATTACHSHADER, AttachShader) X(BINDBUFFER, BindBuffer) X(BINDTEXTURE, BindTexture) \
    X(BINDVERTEXARRAY, BindVertexArray) X(BLENDFUNCSEPARATE, BlendFuncSeparate) X(BUFFERDATA, BufferData) \
    X(CLEAR, Clear) X(CLEARCOLOR, ClearColor) X(COMPILESHADER, CompileShader) \
    X(CREATEPROGRAM, CreateProgram) X(CREATESHADER, CreateShader) X(DISABLE, Disable) \
    X(DRAWARRAYS, DrawArrays) X(ENABLE, Enable) X(ENABLEVERTEXATTRIBARRAY, EnableVertexAttribArray) \
    X(GENBUFFERS, GenBuffers) X(GENTEXTURES, GenTextures) X(GENVERTEXARRAYS, GenVertexArrays) \
    X(GETINTEGERV, GetIntegerv) X(GETPROGRAMINFOLOG, GetProgramInfoLog) X(GETPROGRAMIV, GetProgramiv) \
    X(GETUNIFORMLOCATION, GetUniformLocation) X(LINKPROGRAM, LinkProgram) X(PIXELSTOREI, PixelStorei) \
    X(SCISSOR, Scissor) X(SHADERSOURCE, ShaderSource) X(TEXIMAGE2D, TexImage2D) \
    X(TEXPARAMETERI, TexParameteri) X(TEXSUBIMAGE2D, TexSubImage2D) X(UNIFORM2F, Uniform2f) \
    X(USEPROGRAM, UseProgram) X(VERTEXATTRIBPOINTER, VertexAttribPointer) X(VIEWPORT, Viewport)
/* clang-format on */

struct gl {
#define GL_MEMBER(upper, name) PFNGL##upper##PROC name;
    GL_FUNCTIONS(GL_MEMBER)
#undef GL_MEMBER
};

/* These need a current context. */
bool gl_load(struct gl *gl, struct error *error);
/* 0 if it does not compile or link. */
GLuint gl_program(const struct gl *gl, const char *vertex_source, const char *fragment_source,
                  struct error *error);
/* A new texture, left bound. */
GLuint gl_texture(const struct gl *gl, GLint filter);

#endif
