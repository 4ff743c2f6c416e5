# make            build/squishy
# make deps       installs what is missing (Debian and Ubuntu), or says what is needed
# make demo       runs scenarios/gravity.lua
# make test       the test suite;  make sanitize  runs it under ASan and UBSan
# make install    into PREFIX (/usr/local), under DESTDIR;  make uninstall;  make dist  for a tarball
# make paper      the figures of docs/jamming.md;  PACKINGS=500 for the paper's sample size
# make test-slurm sweeps on a one-node Slurm of its own (as root);  make fuzz  fuzzes the readers
# make test-pip   installs the Python package from a wheel and from a git URL
# make test-fit   fits 40 noisy curves, and counts the true values that lie within two errors
# make check-macos  cross-compiles every source for macOS, with zig
# make bench      speed, as ratios to LAMMPS, to Palabos, to an earlier commit and to itself
# make bench-docs puts those figures in docs/performance.md;  make bench-long  a million cells, and every scenario
# make convergence  squishy check on every bundled scenario, and the fluid against known flows, on finer and finer grids
# make soak       every pair of features; 10 000 violent scenes, 1000 in a fluid, and 1000 killed runs
# make lint       formatting, static analysis and type checks;  make format  reformats

BUILD ?= build
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^return "\(.*\)"/\1/p' lua/squishy/base/version.lua)
# gcc 12 makes the kernels' straight-line code slower when it vectorises it.
ifndef CFLAGS
CFLAGS := -O2 -g
KERNEL_FLAGS := -O3 -fno-tree-slp-vectorize
endif
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla

SYSTEM := $(shell uname -s)
PROCESSOR := $(shell uname -m)
PKG_CONFIG = $(PACKAGE_SEARCH) pkg-config
OPENMP := -fopenmp
OPENMP_LINK := -fopenmp
MODULE_LINK := -shared -Wl,-z,nodelete
SHARED_SUFFIX := so

# This file keeps to what GNU make 3.81 and the BSD tools have, since those are what a Mac has.
ifeq ($(SYSTEM),Darwin)
BREW := $(shell brew --prefix 2>/dev/null || echo /usr/local)
PACKAGE_SEARCH := PKG_CONFIG_PATH="$(PKG_CONFIG_PATH):$(BREW)/opt/lua@5.4/lib/pkgconfig:$(BREW)/opt/openblas/lib/pkgconfig"
SHARED_SUFFIX := dylib
SYSTEM_FLAGS := -D_DARWIN_C_SOURCE
SYSTEM_LINK := -liconv
MODULE_LINK := -bundle -undefined dynamic_lookup
# Apple's clang knows OpenMP's pragmas, but refuses -fopenmp and comes without the library.
ifeq ($(shell $(CC) -fopenmp -E -include omp.h -x c /dev/null >/dev/null 2>&1 || echo no),no)
LIBOMP ?= $(BREW)/opt/libomp
OPENMP := -Xclang -fopenmp -isystem $(LIBOMP)/include
OPENMP_LINK := -L$(LIBOMP)/lib -lomp
endif
endif

# Asked when a recipe runs, so that `make deps demo` finds what `deps` has just installed.
found = $(shell $(PKG_CONFIG) --exists $1 2>/dev/null && echo $1)
LUA_PACKAGE = $(firstword $(foreach p,lua5.4 lua-5.4 lua54,$(call found,$p)) lua)
TIFF = $(call found,libtiff-4)
GEOS = $(shell $(PKG_CONFIG) --exists 'geos >= 3.10' 2>/dev/null && echo geos)
# LAPACK is loaded when it is first called, so that no other run waits for it or gets its threads.
LAPACK = $(firstword $(call found,openblas) $(call found,lapack))
lapack_file = $(call by_soname,$(abspath $(shell $(PKG_CONFIG) --variable=libdir $1)/lib$1.$(SHARED_SUFFIX)))
# The link without a version comes with the headers, which a compute node may lack.
by_soname = $(dir $1)$(or $(shell objdump -p $1 2>/dev/null | sed -n 's/^ *SONAME *//p'),$(notdir $1))
PACKAGES = zlib libpng $(TIFF) $(GEOS)
LIBRARY_FLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LUA_PACKAGE) $(PACKAGES))) $(if $(TIFF),-DHAVE_TIFF) \
	$(if $(GEOS),-DHAVE_GEOS) $(foreach name,$(LAPACK),-DLAPACK_FILE=$(call lapack_file,$(name)))
libraries = $(shell $(PKG_CONFIG) --libs $1) $(OPENMP_LINK) $(SYSTEM_LINK) -ldl -lm
DEPS = CC='$(CC)' OPENMP='$(OPENMP)' $(PACKAGE_SEARCH) sh src/host/deps.sh

# Without contraction, a result depends only on the operations as written.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 $(SYSTEM_FLAGS) -Isrc $(OPENMP) -ffp-contract=off -fno-math-errno -fno-trapping-math
COMPILE = $(CC) $(LANGUAGE) -fPIC -fvisibility=hidden $(WARNINGS) $(LIBRARY_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $^ $(call libraries,$(LUA_PACKAGE) $(PACKAGES)) -o $@

SIMD_PATHS := portable $(if $(filter x86_64,$(PROCESSOR)),avx2 avx512)
SIMD_avx2 := -DSIMD_BUILD_AVX2 -mavx2 -mfma -mbmi -mpopcnt
SIMD_avx512 := -DSIMD_BUILD_AVX512 -mavx512f -mavx512dq -mfma -mbmi -mpopcnt

SOURCES := $(wildcard src/*/*.c)
SIMD_SOURCES := $(filter %.simd.c,$(SOURCES))
LUA_SOURCES := $(sort $(wildcard lua/squishy/*.lua lua/squishy/*/*.lua lua/squishy/*/*/*.lua))
BUNDLED := $(LUA_SOURCES) $(sort $(wildcard lua/pages/* scenarios/*.* docs/reference.md docs/reference/*.md))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(SIMD_SOURCES),$(SOURCES))) \
	$(foreach path,$(SIMD_PATHS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/%.$(path).o))
ENGINE := $(filter-out $(BUILD)/src/bind/% $(BUILD)/src/host/%,$(OBJECTS))
LIBRARY := $(filter-out $(BUILD)/src/host/%,$(OBJECTS)) $(BUILD)/lua_files.o
TEST_SOURCES := $(wildcard tests/c/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all always objects check-macos deps demo install uninstall dist paper test test-slurm test-pip test-fit sanitize fuzz bench bench-programs bench-long bench-docs convergence soak lint format clean
.DELETE_ON_ERROR:

all: $(BUILD)/squishy $(BUILD)/squishy.so

deps:
	@$(DEPS) build $(filter test test-slurm test-pip test-fit sanitize fuzz lint,$(MAKECMDGOALS))

# Holds the libraries' flags, and changes only when they do, so that installing libtiff rebuilds.
# Under -j too, nothing is compiled before `deps`, when it is asked for, has finished.
$(BUILD)/libraries-found: always | $(filter deps,$(MAKECMDGOALS))
	@if $(PKG_CONFIG) --exists '$(LUA_PACKAGE) >= 5.4' '$(LUA_PACKAGE) < 5.5' zlib libpng; then \
		flags='$(LIBRARY_FLAGS)'; mkdir -p $(@D); echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@; \
	elif [ ! -e $@ ]; then \
		echo "pkg-config does not find Lua 5.4, zlib and libpng; run 'make deps'" >&2; exit 1; fi

$(BUILD)/%.o: %.c Makefile $(BUILD)/libraries-found
	@mkdir -p $(@D) && echo "  CC  $<" && $(COMPILE)

define SIMD_RULE
$(BUILD)/%.$(1).o: %.simd.c Makefile $(BUILD)/libraries-found
	@mkdir -p $$(@D) && echo "  CC  $$< ($(1))" && $$(COMPILE) $(KERNEL_FLAGS) $(SIMD_$(1))
endef
$(foreach path,$(SIMD_PATHS),$(eval $(call SIMD_RULE,$(path))))

$(BUILD)/embed: $(BUILD)/src/host/embed.o
	@$(LINK)

$(BUILD)/lua_files.c: $(BUILD)/embed $(BUNDLED)
	@$^ >$@

$(BUILD)/lua_files.o: $(BUILD)/lua_files.c
	@$(COMPILE)

$(BUILD)/squishy: $(LIBRARY) $(BUILD)/src/host/main.o $(BUILD)/src/host/signals.o
	@echo "  LD  $@" && $(LINK)

# The interpreter brings its own Lua.
$(BUILD)/squishy.so: $(LIBRARY) $(BUILD)/src/host/module.o
	@echo "  LD  $@" && $(CC) $(MODULE_LINK) $(CFLAGS) $(LDFLAGS) $^ $(call libraries,$(PACKAGES)) -o $@

$(BUILD)/engine-tests: $(TEST_OBJECTS) $(ENGINE)
	@echo "  LD  $@" && $(LINK)

$(BUILD)/cgroup-limits: $(BUILD)/tests/tools/cgroup_limits.o $(BUILD)/src/base/cgroup.o
	@echo "  LD  $@" && $(LINK)

demo: $(BUILD)/squishy
	$(BUILD)/squishy run scenarios/gravity.lua
	@echo "Open out/gravity/gravity.apng in a web browser to watch the movie."

ROOT = $(DESTDIR)$(PREFIX)

SHARED := $(LUA_SOURCES) README.md $(wildcard lua/meta/* docs/*.md docs/*.ipynb docs/*/*)

install: all
	umask 022 && mkdir -p "$(ROOT)/bin" "$(ROOT)/lib/lua/5.4" "$(ROOT)/share/man/man1"
	install -m 755 $(BUILD)/squishy "$(ROOT)/bin"
	install -m 755 $(BUILD)/squishy.so "$(ROOT)/lib/lua/5.4"
	install -m 644 docs/squishy.1 "$(ROOT)/share/man/man1"
	@for folder in $(sort $(dir $(SHARED))); do install -d "$(ROOT)/share/squishy/$$folder" || exit; done
	@for file in $(SHARED); do install -m 644 $$file "$(ROOT)/share/squishy/$$file" || exit; done

uninstall:
	rm -f "$(ROOT)/bin/squishy" "$(ROOT)/lib/lua/5.4/squishy.so" "$(ROOT)/share/man/man1/squishy.1"
	rm -rf "$(ROOT)/share/squishy"

DIST := squishy-$(VERSION)

dist:
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist/$(DIST)
	cp -pR Makefile README.md src lua scenarios tests docs .ci .gitignore .clang-format .clang-tidy .luacheckrc .luarc.json .ruff.toml \
		$(BUILD)/dist/$(DIST)
	cd $(BUILD)/dist/$(DIST)/src/python && rm -rf build *.egg-info __pycache__ squishy/__pycache__ squishy/bin
	COPYFILE_DISABLE=1 tar -czf $(BUILD)/$(DIST).tar.gz -C $(BUILD)/dist $(DIST)
	@rm -rf $(BUILD)/dist

paper: $(BUILD)/squishy
	@sh scenarios/paper/paper.sh $(BUILD)/squishy out/paper $(PACKINGS)

test: $(BUILD)/squishy $(BUILD)/engine-tests $(BUILD)/cgroup-limits
	@sh tests/run.sh $(BUILD)

test-slurm: $(BUILD)/squishy
	@$(DEPS) test-slurm
	@sh tests/slurm.sh $(abspath $(BUILD))

# The one that Debian's packages are for, if it has them.
PYTHON ?= $(shell /usr/bin/python3 -c 'import pandas' 2>/dev/null && echo /usr/bin/python3 || echo python3)

test-pip: dist | $(filter deps,$(MAKECMDGOALS))
	@sh tests/python/install.sh $(PYTHON) $(BUILD)/$(DIST).tar.gz

test-fit: $(BUILD)/squishy
	@SQUISHY_PROGRAM=$(BUILD)/squishy PYTHONPATH=src/python $(PYTHON) -B tests/python/coverage_of_fit.py

objects: $(OBJECTS) $(TEST_OBJECTS)

ZIG ?= zig

check-macos: $(BUILD)/libraries-found
	@$(DEPS) check-macos
	@CC='$(CC)' MAKE='$(MAKE)' sh tests/macos.sh $(BUILD)/macos '$(ZIG)' $(LIBRARY_FLAGS)

FUZZ_SECONDS ?= 60
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow -fno-sanitize-recover=all

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(LIBRARY)
	@echo "  LD  $@" && $(LINK) -fsanitize=fuzzer

fuzz: $(BUILD)/squishy | $(filter deps,$(MAKECMDGOALS))
	@$(DEPS) fuzz
	@$(MAKE) --no-print-directory $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)'
	@sh tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(BUILD)/squishy

sanitize: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize \
		CFLAGS='-O2 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'

# The commit that `make bench` compares with, and its program.
BASELINE ?= 555ac88
EARLIER = $(BUILD)/baseline-$(BASELINE)
BASELINE_PROGRAM ?= $(EARLIER)/build/squishy

$(EARLIER)/build/squishy:
	mkdir -p $(EARLIER) && git archive -o $(EARLIER).tar $(BASELINE) && tar -xf $(EARLIER).tar -C $(EARLIER)
	$(MAKE) -C $(EARLIER) BUILD=build build/squishy

# What the fluid is timed beside is built for this very processor.
$(BUILD)/bandwidth: tests/tools/bandwidth.c
	$(CC) -O3 -march=native $(OPENMP) $< $(OPENMP_LINK) -o $@

$(BUILD)/palabos: tests/bench/palabos.cpp
	mpicxx -O3 -march=native -w -DPLB_MPI_PARALLEL -DPLB_USE_POSIX -I/usr/include/palabos -I/usr/include/eigen3 \
		$< -lplb -ltinyxml -o $@

bench-programs: $(BUILD)/squishy $(BASELINE_PROGRAM)
	@$(DEPS) bench
	@$(MAKE) --no-print-directory $(BUILD)/bandwidth $(BUILD)/palabos

# Each study prints a table, which is also added to figures.md. The first leaves its packing for the others.
study = { $(BUILD)/squishy run tests/bench/$1.lua --threads $(or $3,1) $2 --out $(BUILD)/$@ --quiet || touch $(BUILD)/$@/failed; } | \
	tee -a $(BUILD)/$@/figures.md
OURS = program=$(abspath $(BUILD))/squishy
FLUID = bandwidth=$(BUILD)/bandwidth palabos=$(BUILD)/palabos

bench: bench-programs
	@rm -rf $(BUILD)/$@ && mkdir -p $(BUILD)/$@
	@$(call study,baseline,$(OURS) baseline=$(BASELINE_PROGRAM) 'name=commit $(BASELINE)')
	@$(call study,against_lammps,$(OURS))
	@$(call study,overdamped)
	@$(call study,methods)
	@$(call study,methods,only=size threads=2,2)
	@$(call study,options)
	@$(call study,scaling,$(OURS))
	@$(call study,measures)
	@$(call study,modes)
	@$(call study,walls)
	@$(call study,fluid,$(FLUID))
	@$(call study,fluid,$(FLUID) threads=2,2)
	@test ! -e $(BUILD)/$@/failed

bench-long: bench-programs
	@rm -rf $(BUILD)/$@ && mkdir -p $(BUILD)/$@
	@$(call study,large,$(OURS) baseline=$(BASELINE_PROGRAM))
	@$(call study,scenarios,$(OURS))
	@test ! -e $(BUILD)/$@/failed

bench-docs:
	test -s $(BUILD)/bench/figures.md && test ! -e $(BUILD)/bench/failed
	sed '/^<!-- make bench-docs/q' docs/performance.md | cat - $(BUILD)/bench/figures.md >$(BUILD)/bench/performance.md
	cp $(BUILD)/bench/performance.md docs/performance.md

convergence: $(BUILD)/squishy
	@$(BUILD)/squishy run tests/lua/convergence.lua --out $(BUILD)/convergence --quiet
	@$(BUILD)/squishy run tests/lua/tissue_convergence.lua --out $(BUILD)/convergence --quiet
	@$(BUILD)/squishy run tests/lua/check_scenarios.lua program=$(abspath $(BUILD))/squishy --out $(BUILD)/checks --quiet
	@$(BUILD)/squishy run tests/lua/budget_scenarios.lua program=$(abspath $(BUILD))/squishy --out $(BUILD)/budgets --quiet

soak: $(BUILD)/squishy
	@$(BUILD)/squishy run tests/lua/all_pairs.lua --out $(BUILD)/soak --quiet
	@$(BUILD)/squishy run tests/lua/soak.lua program=$(abspath $(BUILD))/squishy --out $(BUILD)/soak --quiet

C_FILES := $(wildcard src/*/*.[ch] tests/*/*.[ch])

lint: | $(filter deps,$(MAKECMDGOALS))
	clang-format --dry-run --Werror $(C_FILES)
	luacheck --quiet lua scenarios tests
	ruff check --quiet src/python tests
	ruff format --quiet --check src/python tests/python
	cd src/python && mypy --cache-dir $(abspath $(BUILD))/mypy squishy _squishy_command.py
	lua-language-server --check . --checklevel Warning \
		--logpath $(abspath $(BUILD))/luals --metapath $(abspath $(BUILD))/luals/meta
	$(MAKE) --no-print-directory BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O2 -Werror'
	$(MAKE) --no-print-directory BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2 -Werror'
	echo $(SOURCES) $(TEST_SOURCES) | xargs -n 4 -P 2 sh -c \
		'clang-tidy --quiet "$$@" -- $(LANGUAGE) $(LIBRARY_FLAGS)' tidy

format:
	clang-format -i $(C_FILES)
	ruff format --quiet src/python tests/python

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
