# The benchmark beside Ogre, Assimp and cglm, which are linked into nothing else. It uses the default shared library.
MODELS ?= testdata
PEERS := $(BUILD)/bench/peers
PEER_OBJECTS := $(call objects,$(wildcard bench/peers/*.c) $(addprefix tests/support/,synthetic.c random.c counting.c))
OGRE_OBJECT := $(BUILD)/obj/bench/peers/ogre.o

.PHONY: bench-peers peer-packages

peer-packages:
	@$(PKG_CONFIG) --exists assimp OGRE || { echo "Assimp and Ogre are needed: make deps PACKAGES=peers" >&2; exit 1; }

$(BUILD)/obj/bench/peers/%.o: INCLUDES = -Ilib/include -Itests
$(BUILD)/obj/bench/peers/kernels.o: FILE_FLAGS = -fopenmp
$(BUILD)/obj/bench/peers/native.o: FILE_FLAGS = -O3 -march=native -ffp-contract=fast
$(BUILD)/obj/bench/peers/loading.o: | peer-packages

$(OGRE_OBJECT): bench/peers/ogre.cpp $(BUILD)/settings | peer-packages
	$(call say,CXX) $(CXX) -std=c++17 -O2 -Ilib/include $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags OGRE)) \
		$(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(PEERS): $(PEER_OBJECTS) $(OGRE_OBJECT) $(LIB_SO)
	$(call say,LINK) $(CXX) $(SANITIZER_FLAGS) $(LDFLAGS) $(RUN_PATH) $^ -lOgreMain -lassimp -lcjson -ldl -lm -fopenmp $(LDLIBS) -o $@

bench-peers: $(PEERS) ## time the CPU paths beside Ogre, Assimp and cglm (MODELS=DIR, SECTION=NAME, BASELINE=OLD.so)
	@QSKIN_BASELINE='$(BASELINE)' $(PEERS) "$(MODELS)" $(BUILD)/peers.json $(SECTION)
