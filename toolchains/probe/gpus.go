package probe

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// GPUVariables decide which GPUs a program sees.
var GPUVariables = []string{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}

const driverTimeout = 8 * time.Second

// Devices is the GPUs that a program started here sees, and their driver.
type Devices struct {
	GPUs   []toolchains.GPU   `json:"gpus"`
	Driver toolchains.Version `json:"driver,omitzero"`
}

// Archs returns the GPUs' architectures, oldest first.
func (d Devices) Archs() []toolchains.Arch {
	var archs []toolchains.Arch
	for _, gpu := range d.GPUs {
		archs = append(archs, gpu.Arch)
	}
	return toolchains.SortArchs(archs)
}

type listedGPU struct {
	toolchains.GPU
	UUID string
}

type listing struct {
	GPUs   []listedGPU
	Driver toolchains.Version
}

// Devices asks nvidia-smi. A machine without it has no GPUs, which is no error.
// The toolkits' own query tool settles what nvidia-smi cannot.
func (p *Prober) Devices(toolkits []toolchains.Toolkit) (Devices, error) {
	p.Seen.Watch(driverFiles...)
	smi, ok := p.Env.Find("nvidia-smi", environ.Any)
	for _, usual := range usualSMIPaths {
		if !ok {
			smi, ok = SystemRoot+usual, environ.IsProgram(SystemRoot+usual)
		}
	}
	if !ok {
		return Devices{}, nil
	}
	p.Seen.Watch(smi)
	// A job scheduler shows each job other GPUs.
	all, err := store.Remember(p.Store, []string{"gpus", smi, p.Env.Get("SLURM_JOB_ID")}, func(seen *store.Stamps) (listing, error) {
		seen.Watch(driverFiles...)
		seen.Watch(smi)
		return p.askSMI(smi)
	})
	if err != nil {
		p.Seen.ExpireIn(10 * time.Minute)
		return Devices{}, fmt.Errorf("%s failed: %w", smi, err)
	}
	devices := Devices{Driver: all.Driver}
	selection, restricted := p.Env.Lookup("CUDA_VISIBLE_DEVICES")
	everything := Devices{GPUs: visibleGPUs(all.GPUs, nil)}
	if devices.GPUs = everything.GPUs; restricted {
		devices.GPUs = visibleGPUs(all.GPUs, strings.Split(selection, ","))
	}
	// CUDA numbers unlike GPUs fastest first, nvidia-smi by bus.
	if restricted && len(devices.GPUs) > 0 && len(everything.Archs()) > 1 && p.Env.Get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID" {
		if archs := p.askDriver(toolkits); len(archs) > 0 && !slices.Equal(archs, devices.Archs()) {
			devices.GPUs = slices.DeleteFunc(everything.GPUs, func(gpu toolchains.GPU) bool { return !slices.Contains(archs, gpu.Arch) })
		}
	}
	return devices, nil
}

func (p *Prober) askSMI(smi string) (listing, error) {
	var found listing
	query := []string{"--query-gpu=index,uuid,name,compute_cap", "--format=csv,noheader"}
	failures := inParallel([][]string{query, nil}, func(arguments []string) error {
		printed, err := p.output(driverTimeout, "", smi, arguments...)
		if arguments == nil {
			found.Driver, _ = toolchains.ParseVersion(submatch(`CUDA (?:UMD )?Version\s*:\s*(\d+\.\d+)`, printed))
			return nil
		}
		// One broken GPU fails the call, but the others are still listed.
		if found.GPUs = parseGPUs(printed); len(found.GPUs) > 0 {
			return nil
		}
		return err
	})
	return found, failures[0]
}

func parseGPUs(table string) []listedGPU {
	reader := csv.NewReader(strings.NewReader(table))
	reader.TrimLeadingSpace, reader.LazyQuotes, reader.FieldsPerRecord = true, true, -1
	rows, _ := reader.ReadAll()
	var gpus []listedGPU
	for _, row := range rows {
		if arch, err := toolchains.ParseArch(strings.TrimSpace(row[len(row)-1])); err == nil && len(row) >= 4 {
			gpus = append(gpus, listedGPU{toolchains.GPU{Name: strings.Join(row[2:len(row)-1], ", "), Arch: arch}, row[1]})
		}
	}
	return gpus
}

// visibleGPUs applies CUDA_VISIBLE_DEVICES, whose list ends at its first
// invalid entry. A nil selection shows all.
func visibleGPUs(all []listedGPU, selection []string) []toolchains.GPU {
	var visible []toolchains.GPU
	// A MIG instance's name does not tell which GPU holds it.
	if selection == nil || strings.HasPrefix(selection[0], "MIG-") {
		for _, gpu := range all {
			visible = append(visible, gpu.GPU)
		}
		return visible
	}
	for _, entry := range selection {
		entry = strings.TrimSpace(entry)
		i, err := strconv.Atoi(entry)
		if err != nil {
			i = slices.IndexFunc(all, func(gpu listedGPU) bool {
				return strings.HasPrefix(entry, "GPU-") && strings.HasPrefix(gpu.UUID, entry)
			})
		}
		if i < 0 || i >= len(all) {
			break
		}
		visible = append(visible, all[i].GPU)
	}
	return visible
}

// askDriver runs the tool behind nvcc's -arch=native.
func (p *Prober) askDriver(toolkits []toolchains.Toolkit) []toolchains.Arch {
	for _, toolkit := range toolkits {
		printed, err := p.output(driverTimeout, "", filepath.Join(toolkit.BinDirs[0], environ.Exe("__nvcc_device_query")))
		if archs, parseErr := toolchains.ParseGPUs(printed); err == nil && parseErr == nil {
			return archs
		}
	}
	return nil
}
