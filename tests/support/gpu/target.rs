//! What is drawn into, and reading back each of its samples.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, Mutex},
};

use wgpu::{BindingType, TextureFormat, TextureSampleType};

use super::{Binding, Gpu, layer};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The attachments of a draw. Colour starts as 0, and depth as 1 with a test that always passes.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub size: [u32; 2],
    pub samples: u32,
    pub color: Option<TextureFormat>,
    pub depth: bool,
}

impl Default for Target {
    /// One pixel of four `f32`s.
    fn default() -> Self {
        Self { size: [1, 1], samples: 1, color: Some(TextureFormat::Rgba32Float), depth: false }
    }
}

impl Target {
    /// For `FragmentState::targets`.
    pub fn color_targets(&self) -> Vec<Option<wgpu::ColorTargetState>> {
        self.color.iter().map(|&format| Some(format.into())).collect()
    }

    pub fn depth_stencil(&self) -> Option<wgpu::DepthStencilState> {
        self.depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

/// Every sample of a [`Target`], row by row from the top and pixel by pixel.
#[derive(Clone, Debug)]
pub struct Image {
    pub target: Target,
    /// For a format of integers, these floats have the integers' bits.
    pub colors: Vec<[f32; 4]>,
    pub depths: Vec<f32>,
}

impl Image {
    pub fn color(&self, x: u32, y: u32, sample: u32) -> [f32; 4] {
        self.colors[self.index(x, y, sample)]
    }

    pub fn bits(&self, x: u32, y: u32, sample: u32) -> [u32; 4] {
        self.color(x, y, sample).map(f32::to_bits)
    }

    pub fn depth(&self, x: u32, y: u32, sample: u32) -> f32 {
        self.depths[self.index(x, y, sample)]
    }

    fn index(&self, x: u32, y: u32, sample: u32) -> usize {
        let Target { size: [width, height], samples, .. } = self.target;
        assert!(x < width && y < height && sample < samples);
        ((y * width + x) * samples + sample) as usize
    }
}

impl Gpu {
    /// Runs one render pass on a new `target`.
    #[track_caller]
    pub fn render(&self, target: Target, record: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Image {
        let [width, height] = target.size;
        let attachment = |format| {
            self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: target.samples,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        };
        let color = target.color.map(attachment);
        let depth = target.depth.then(|| attachment(DEPTH_FORMAT));
        let [color_view, depth_view] =
            [&color, &depth].map(|each| Some(each.as_ref()?.create_view(&Default::default())));

        self.submit(|encoder| {
            let color = color_view.iter().map(|view| {
                Some(wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })
            });
            let far =
                wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store };
            let depth = depth_view.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(far),
                stencil_ops: None,
            });
            record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &color.collect::<Vec<_>>(),
                depth_stencil_attachment: depth,
                ..Default::default()
            }));
        });
        layer::assert_silent();

        let [colors, depths] =
            [color, depth].map(|each| each.map(|each| self.samples(&each)).unwrap_or_default());
        Image { target, colors, depths: depths.into_iter().map(|[depth, ..]| depth).collect() }
    }

    /// A multisampled texture cannot be copied, so a shader loads its samples.
    fn samples(&self, texture: &wgpu::Texture) -> Vec<[f32; 4]> {
        static READERS: LazyLock<Mutex<BTreeMap<String, wgpu::ComputePipeline>>> =
            LazyLock::new(Mutex::default);

        let (width, height, samples) = (texture.width(), texture.height(), texture.sample_count());
        let buffer = self.buffer(&vec![0_u32; (4 * width * height * samples) as usize]);
        let mut bindings = [Binding::texture(0, 0, texture), Binding::storage(0, 1, &buffer)];
        // GLSL cannot load from a depth texture that is declared as one.
        if let BindingType::Texture { sample_type: ty @ TextureSampleType::Depth, .. } =
            &mut bindings[0].entry.ty
        {
            *ty = TextureSampleType::Float { filterable: false };
        }
        let (layout, groups) = self.bind(&bindings, &[]);
        let source = reader_source(texture);
        let key = format!("{:?} {source}", bindings[0].entry);
        let mut readers = READERS.lock().unwrap();
        let reader = readers.entry(key).or_insert_with(|| {
            self.compute_pipeline(&super::Stage::wgsl(&source, "read"), &layout)
        });
        let reader = reader.clone();
        drop(readers);

        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&reader);
            pass.set_bind_group(0, &groups[0], &[]);
            pass.dispatch_workgroups(width.div_ceil(64), height, samples);
        });
        self.read(&buffer)
    }
}

fn reader_source(texture: &wgpu::Texture) -> String {
    let samples = texture.sample_count();
    let shape = if samples > 1 { "multisampled_2d" } else { "2d" };
    let (ty, scalar) = match texture.format().sample_type(None, None).unwrap() {
        TextureSampleType::Float { .. } | TextureSampleType::Depth => {
            (format!("texture_{shape}<f32>"), "f32")
        }
        TextureSampleType::Sint => (format!("texture_{shape}<i32>"), "i32"),
        TextureSampleType::Uint => (format!("texture_{shape}<u32>"), "u32"),
    };
    format!(
        "@group(0) @binding(0) var image: {ty};
         @group(0) @binding(1) var<storage, read_write> samples: array<vec4<{scalar}>>;
         @compute @workgroup_size(64) fn read(@builtin(global_invocation_id) id: vec3u) {{
             let width = textureDimensions(image).x;
             if id.x < width {{
                 let sample = vec4<{scalar}>(textureLoad(image, vec2i(id.xy), i32(id.z)));
                 samples[(id.y * width + id.x) * {samples} + id.z] = sample;
             }}
         }}"
    )
}
