#include "import/gltf/draco_stream.h"

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstdio>
#include <cstring>
#include <new>

namespace
{

/* libdraco takes its memory from malloc: about this much for each triangle, and for each set of attribute seams. */
enum { BYTES_A_TRIANGLE = 200, BYTES_A_TRIANGLE_FOR_SEAMS = 48 };

/* A stream declares its attributes after its triangles, and may hold any number that no accessor lists. They are
 * counted between being declared and being decoded. */
template <class Decoder> struct limited : Decoder {
    qs_draco_stream *stream;

    explicit limited(qs_draco_stream *of) : stream(of)
    {
    }

    bool DecodeAllAttributes() override
    {
        const draco::Mesh &mesh = *this->mesh();
        for (int32_t i = 0; i < mesh.num_attributes() && stream->working_bytes <= stream->spare_bytes; i++) {
            /* Each component is also held as an integer, and each point has an index to its value. */
            uint64_t component =
                sizeof(int32_t) + static_cast<uint32_t>(draco::DataTypeLength(mesh.attribute(i)->data_type()));
            stream->working_bytes +=
                mesh.num_points() * (sizeof(int32_t) + component * mesh.attribute(i)->num_components());
        }
        return stream->working_bytes <= stream->spare_bytes && Decoder::DecodeAllAttributes();
    }
};

/* glTF's component types count from 5120 in the order of Draco's, but for the 64-bit integers before float. */
draco::DataType draco_type(uint32_t component_type)
{
    enum { GLTF_BYTE = 5120, GLTF_FLOAT = 5126 };
    return component_type == GLTF_FLOAT ? draco::DT_FLOAT32
                                        : static_cast<draco::DataType>(draco::DT_INT8 + (component_type - GLTF_BYTE));
}

bool fail(qs_draco_stream *stream, const char *fault)
{
    std::snprintf(stream->fault, sizeof stream->fault, "%s", fault);
    return false;
}

bool read_header(qs_draco_stream *stream, draco::DecoderBuffer *in)
{
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(in, &header).ok())
        return fail(stream, "it does not start as one does");
    if (header.version_major != 2 || header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
        return fail(stream, "it is not a mesh of version 2.2, as glTF asks");
    in->set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
    if ((header.flags & METADATA_FLAG_MASK) && !draco::MetadataDecoder().DecodeGeometryMetadata(in, &metadata))
        return fail(stream, "its metadata is damaged");
    uint8_t traversal, seam_sets = 0;
    stream->is_sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    bool is_whole =
        stream->is_sequential
            ? draco::DecodeVarint(&stream->triangle_count, in) && draco::DecodeVarint(&stream->vertex_count, in)
            : in->Decode(&traversal) && draco::DecodeVarint(&stream->vertex_count, in) &&
                  draco::DecodeVarint(&stream->triangle_count, in) && in->Decode(&seam_sets);
    stream->working_bytes =
        stream->triangle_count * (BYTES_A_TRIANGLE + uint64_t{ seam_sets } * BYTES_A_TRIANGLE_FOR_SEAMS);
    return is_whole || fail(stream, "it ends in its header");
}

/* Most attributes hold fewer values than there are points, so each point is read through its mapping. */
bool copy_attribute(qs_draco_stream *stream, const draco::Mesh &mesh, const qs_draco_attribute &wanted)
{
    const draco::PointAttribute *given = mesh.GetAttributeByUniqueId(wanted.unique_id);
    if (!given || given->data_type() != draco_type(wanted.component_type) || given->num_components() != wanted.width) {
        std::snprintf(stream->fault, sizeof stream->fault, "its attribute %u %s", wanted.unique_id,
                      given ? "is not of its accessor's type" : "is missing");
        return false;
    }
    size_t size = static_cast<size_t>(draco::DataTypeLength(given->data_type())) * wanted.width;
    if (!given->is_mapping_identity() && given->indices_map_size() < stream->point_count)
        return fail(stream, "an attribute lacks points");
    for (uint32_t point = 0; point < stream->point_count; point++) {
        draco::AttributeValueIndex value = given->mapped_index(draco::PointIndex(point));
        if (value.value() >= given->size())
            return fail(stream, "a point has no value");
        std::memcpy(wanted.elements + point * size, given->GetAddress(value), size);
    }
    return true;
}

bool decode(qs_draco_stream *stream, draco::DecoderBuffer *in)
{
    draco::Mesh mesh;
    draco::Status status = stream->is_sequential ? limited<draco::MeshSequentialDecoder>(stream).Decode({}, in, &mesh)
                                                 : limited<draco::MeshEdgebreakerDecoder>(stream).Decode({}, in, &mesh);
    if (!status.ok())
        return fail(stream, status.error_msg());
    if (mesh.num_points() != stream->point_count || mesh.num_faces() != stream->triangle_count) {
        std::snprintf(stream->fault, sizeof stream->fault,
                      "it has %u points and %u triangles, where %u and %u are declared", mesh.num_points(),
                      mesh.num_faces(), stream->point_count, stream->triangle_count);
        return false;
    }
    for (uint32_t face = 0; face < stream->triangle_count; face++)
        for (size_t corner = 0; corner < 3; corner++)
            stream->triangles[3 * size_t{ face } + corner] = mesh.face(draco::FaceIndex(face))[corner].value();
    for (uint32_t i = 0; i < stream->attribute_count; i++)
        if (!copy_attribute(stream, mesh, stream->attributes[i]))
            return false;
    return true;
}

bool guard(qs_draco_stream *stream, bool (*step)(qs_draco_stream *, draco::DecoderBuffer *))
{
    try {
        draco::DecoderBuffer in;
        in.Init(reinterpret_cast<const char *>(stream->data), stream->size);
        return step(stream, &in);
    } catch (const std::bad_alloc &) {
        stream->out_of_memory = true;
        return fail(stream, "there is not enough memory to decode it");
    } catch (const std::exception &cause) {
        return fail(stream, cause.what());
    }
}

} // namespace

bool qs_draco_read_header(qs_draco_stream *stream)
{
    return guard(stream, read_header);
}

bool qs_draco_decode(qs_draco_stream *stream)
{
    return guard(stream, decode);
}
