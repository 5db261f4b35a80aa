"""A small model with every part of a material, and a way to read materials back whatever their indices are."""

import base64
import json
import struct
import zlib

from gltf.scenes import arm


def png(*rgb):
    """One pixel."""
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(bytes([0, *rgb]))) + chunk(b"IEND", b""))


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def transform(scale, rotation=0, offset=(0, 0)):
    return {"KHR_texture_transform": {"offset": list(offset), "rotation": rotation, "scale": [scale, scale / 2]}}


def lamp():
    """The arm with a rich material, a socket, and an unlit sign that has no normals."""
    scene = arm()

    def texture(**sampler):
        image = scene.add("images", uri=data_uri(png(len(scene.json.get("images", [])), 9, 9)))
        return scene.add("textures", source=image, **({"sampler": scene.add("samplers", **sampler)} if sampler else {}))

    coat = {"clearcoatFactor": 0.5, "clearcoatNormalTexture": {
        "index": texture(magFilter=9728, minFilter=9986), "texCoord": 1, "scale": 0.125, "extensions": transform(64)}}
    shade = scene.add(
        "materials", name="shade", alphaMode="MASK", alphaCutoff=0.25, doubleSided=True, emissiveFactor=[1, 0.5, 0.25],
        pbrMetallicRoughness={
            "baseColorFactor": [0.5, 1, 0.25, 1], "metallicFactor": 0.75, "roughnessFactor": 0.25,
            "baseColorTexture": {"index": texture(magFilter=9728, minFilter=9728, wrapS=33071), "texCoord": 1,
                                 "extensions": transform(2, 0.5, (0.25, 0.75))},
            "metallicRoughnessTexture": {"index": texture(magFilter=9729, minFilter=9984)}},
        normalTexture={"index": texture(magFilter=9729, minFilter=9987), "scale": 0.5},
        occlusionTexture={"index": texture(minFilter=9985, wrapS=33648, wrapT=33071), "texCoord": 2, "strength": 0.625},
        emissiveTexture={"index": texture()},
        extensions={"KHR_materials_clearcoat": coat, "KHR_materials_emissive_strength": {"emissiveStrength": 3}})
    primitive = scene.json["meshes"][0]["primitives"][0]
    primitive["material"] = shade
    primitive["attributes"] |= {"NORMAL": scene.accessor([[0, 0, 1]] * 3),
                                "TEXCOORD_1": scene.accessor([[0.1, 0.2], [0.1, 0.9], [0.6, 0.2]]),
                                "TEXCOORD_2": scene.accessor([[0.7, 0.1], [0.9, 0.3], [0.3, 0.3]])}
    sign = scene.add("materials", name="sign", pbrMetallicRoughness={"metallicFactor": 1, "roughnessFactor": 1},
                     extensions={"KHR_materials_unlit": {}})
    mesh = scene.add("meshes", primitives=[{"attributes": {"POSITION": 0}, "material": sign}])
    scene.json["nodes"][1]["children"] = [scene.add("nodes", name="sign", mesh=mesh),
                                          scene.add("nodes", name="hook", translation=[0.5, 0, 0])]
    scene.json["asset"]["copyright"] = "© the qskin project"
    scene.json["extensionsUsed"] = ["KHR_materials_clearcoat", "KHR_materials_emissive_strength", "KHR_materials_unlit",
                                    "KHR_texture_transform"]
    return scene


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.json, self.buffer = json.loads(data[20:end]), data[end + 8:]
        self.primitives = [primitive for mesh in self.json["meshes"] for primitive in mesh["primitives"]]

    def contents(self, owner):
        if "uri" in owner:
            return base64.b64decode(owner["uri"].split(",")[1])
        view = self.json["bufferViews"][owner["bufferView"]]
        return self.buffer[view["byteOffset"]:][:view["byteLength"]]

    def floats(self, primitive, attribute):
        return memoryview(self.contents(self.json["accessors"][primitive["attributes"][attribute]])).cast("f").tolist()

    def material(self, primitive):
        """With each texture's image, sampler and coordinates in place of their indices."""
        def resolved(value):
            if not isinstance(value, dict):
                return value
            plain = {key: resolved(inner) for key, inner in value.items() if key not in ("index", "texCoord")}
            if "index" not in value:
                return plain
            texture = self.json["textures"][value["index"]]
            source = texture if "source" in texture else next(iter(texture["extensions"].values()))
            sampler = self.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
            return plain | {"wrapS": 10497, "wrapT": 10497} | sampler | {
                "image": self.contents(self.json["images"][source["source"]]),
                "uvs": sorted(self.floats(primitive, f"TEXCOORD_{value.get('texCoord', 0)}"))}
        return resolved(self.json["materials"][primitive["material"]])
