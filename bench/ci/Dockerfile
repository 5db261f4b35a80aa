# qskinbench for NVIDIA runners. From the project's root:
#   docker build -f bench/ci/Dockerfile -t qskinbench .
#   docker run --rm --gpus all qskinbench qskinbench devices --require-hardware
FROM debian:12

RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git make \
    libvulkan1 mesa-vulkan-drivers libxext6
COPY . /src
RUN cd /src && make clean && make deps PACKAGES=build && make -j"$(nproc)" install PREFIX=/usr \
    && install bench/ci/gate.sh /usr/bin/qskinbench-gate && rm -rf /src /var/lib/apt/lists/*

# The container toolkit mounts the driver's EGL libraries only with the graphics capability.
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=graphics,utility

# Without this file libEGL does not look for NVIDIA's driver, and quietly gives Mesa's software one.
RUN mkdir -p /usr/share/glvnd/egl_vendor.d \
    && echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' \
        > /usr/share/glvnd/egl_vendor.d/10_nvidia.json

# The same goes for Vulkan. NVIDIA's EGL library is also its Vulkan driver for machines with no display.
RUN mkdir -p /usr/share/vulkan/icd.d \
    && echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0", "api_version": "1.3.0"}}' \
        > /usr/share/vulkan/icd.d/nvidia_headless_icd.json

# GKE has no container toolkit. It mounts the driver in this folder, which the dynamic linker does not search by itself.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=/usr/local/nvidia/bin:$PATH

CMD ["qskinbench", "run", "--require-hardware"]
