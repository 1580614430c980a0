//! BERT's encoder, for one text at a time, so that there is no padding and no mask.

use std::f32::consts::FRAC_1_SQRT_2;
use std::path::Path;

use ndarray::{Array1, Array2, Axis, Slice};
use serde::Deserialize;

use super::unfit;
use super::weights::Weights;
use crate::error::Result;

/// One row for each token.
type States = Array2<f32>;

/// The model's `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
    pub max_position_embeddings: usize,
}

pub struct Bert {
    shape: Shape,
    /// The table of words is half of the file, and stays in it.
    weights: Weights,
    input_norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn load(file: &Path, shape: Shape) -> Result<Self> {
        let (width, wide) = (shape.hidden_size, shape.intermediate_size);
        let has_whole_heads = width > 0 && width.checked_rem(shape.num_attention_heads) == Some(0);
        if shape.model_type != "bert" || shape.hidden_act != "gelu" || !has_whole_heads {
            return Err(unfit(
                file,
                format!("it is {} with {}, not bert with gelu", shape.model_type, shape.hidden_act),
            ));
        }
        let weights = Weights::open(file)?;
        let linear = |name: String, inputs, outputs| {
            let weight = weights.rows(&format!("{name}.weight"), inputs, 0..outputs)?;
            Ok(Linear { weight, bias: weights.vector(&format!("{name}.bias"), outputs)? })
        };
        let norm = |name: String| {
            let part = |part| weights.vector(&format!("{name}.LayerNorm.{part}"), width);
            Ok(Norm { weight: part("weight")?, bias: part("bias")?, epsilon: shape.layer_norm_eps })
        };
        let layer = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: linear(name("attention.self.query"), width, width)?,
                key: linear(name("attention.self.key"), width, width)?,
                value: linear(name("attention.self.value"), width, width)?,
                mix: linear(name("attention.output.dense"), width, width)?,
                attention_norm: norm(name("attention.output"))?,
                widen: linear(name("intermediate.dense"), width, wide)?,
                narrow: linear(name("output.dense"), wide, width)?,
                output_norm: norm(name("output"))?,
            })
        };
        let layers = (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?;
        Ok(Self { input_norm: norm("embeddings".to_owned())?, layers, shape, weights })
    }

    pub fn encode(&self, tokens: &[usize]) -> Result<States> {
        let table = |name, rows| {
            self.weights.rows(&format!("embeddings.{name}_embeddings.weight"), self.shape.hidden_size, rows)
        };
        let mut states = table("position", 0..tokens.len())? + table("token_type", 0..1)?;
        for (mut state, &token) in states.rows_mut().into_iter().zip(tokens) {
            state += &table("word", token..token + 1)?.row(0);
        }
        let heads = self.shape.num_attention_heads;
        Ok(self.layers.iter().fold(self.input_norm.apply(states), |states, layer| layer.apply(&states, heads)))
    }
}

impl Layer {
    fn apply(&self, input: &States, heads: usize) -> States {
        let attended = self.attention_norm.apply(self.mix.apply(&self.attend(input, heads)) + input);
        let widened = self.widen.apply(&attended).mapv_into(gelu);
        self.output_norm.apply(self.narrow.apply(&widened) + attended)
    }

    fn attend(&self, input: &States, heads: usize) -> States {
        let projected = [&self.query, &self.key, &self.value].map(|linear| linear.apply(input));
        let head_width = input.ncols() / heads;
        let mut gathered = States::zeros(input.raw_dim());
        for start in (0..input.ncols()).step_by(head_width) {
            let head = Slice::from(start..start + head_width);
            let [queries, keys, values] = projected.each_ref().map(|all| all.slice_axis(Axis(1), head));
            let mut attention = queries.dot(&keys.t()) / (head_width as f32).sqrt();
            for mut scores in attention.rows_mut() {
                let highest = scores.fold(f32::MIN, |highest, score| highest.max(*score));
                scores.mapv_inplace(|score| (score - highest).exp());
                scores /= scores.sum();
            }
            gathered.slice_axis_mut(Axis(1), head).assign(&attention.dot(&values));
        }
        gathered
    }
}

impl Linear {
    fn apply(&self, input: &States) -> States {
        input.dot(&self.weight.t()) + &self.bias
    }
}

impl Norm {
    fn apply(&self, mut states: States) -> States {
        let width = states.ncols() as f32;
        for mut state in states.rows_mut() {
            state -= state.sum() / width;
            state /= (state.dot(&state) / width + self.epsilon).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2))
}
